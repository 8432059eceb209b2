"""The SigLIP image and text encoder, on ONNX Runtime."""
