"""Tagloom's SigLIP beside transformers in float32: CPU time for an image, and agreement.

pip install torch transformers
python benchmarks/encoder.py FOLDER_OF_PHOTOS
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download
from PIL import Image
from transformers import AutoModel, AutoProcessor

from tagloom.engine.arrays import Floats, unit_rows
from tagloom.engine.siglip.encoder import Siglip, integers_are_faster


def timed(
    encode: Callable[[Image.Image], Floats], pictures: list[Image.Image]
) -> tuple[float, Floats]:
    encode(pictures[0])
    started = time.process_time()
    vectors = np.array([encode(picture) for picture in pictures])
    return 1000 * (time.process_time() - started) / len(pictures), unit_rows(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--images", type=int, default=30)
    arguments = parser.parse_args()
    files = sorted(arguments.photos.rglob("*.jp*g"))
    spread = files[:: max(len(files) // arguments.images, 1)][: arguments.images]
    pictures = [Image.open(file).convert("RGB") for file in spread]

    folder = snapshot_download("google/siglip-base-patch16-224")
    torch.set_num_threads(1)
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)

    @torch.inference_mode()
    def reference(picture: Image.Image) -> Floats:
        pixels = processor(images=picture, return_tensors="pt").pixel_values
        return model.vision_model(pixels).pooler_output[0].numpy()

    baseline, expected = timed(reference, pictures)
    print(f"transformers, float32: {baseline:.0f} CPU-ms")
    for quantised, name in ((False, "float32"), (True, "int8")):
        cost, vectors = timed(Siglip(Path(folder), quantised=quantised).encode_picture, pictures)
        cosines = (vectors * expected).sum(axis=1)
        print(
            f"Tagloom, {name}: {cost:.0f} CPU-ms, {baseline / cost:.2f} times as fast; "
            f"cosine {cosines.mean():.4f} on average and {cosines.min():.4f} at least"
        )
    print(f"On this processor Tagloom chooses {'int8' if integers_are_faster() else 'float32'}.")


if __name__ == "__main__":
    main()
