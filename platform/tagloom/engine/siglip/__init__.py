"""The SigLIP image and text encoder, on ONNX Runtime."""

import os

# Its official builds report to Microsoft unless this is set before they are loaded.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
