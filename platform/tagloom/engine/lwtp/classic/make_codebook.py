"""Generate the SIFT codebook from the photographs that scikit-image ships.

    python -m tagloom.engine.lwtp.classic.make_codebook

A new codebook makes all stored classic features incomparable with new ones.
"""

from collections.abc import Iterator

import numpy as np
import skimage.data
from PIL import Image, ImageOps
from scipy.cluster.vq import kmeans2

from tagloom.engine import files
from tagloom.engine.arrays import Floats
from tagloom.engine.lwtp.classic import sift

PHOTOGRAPHS = (
    "astronaut",
    "brick",
    "camera",
    "chelsea",
    "coffee",
    "coins",
    "grass",
    "gravel",
    "rocket",
)
CROPS_EACH, POINTS = 12, 40_000


def crops(rng: np.random.Generator) -> Iterator[Image.Image]:
    """Parts of the photographs at several scales, some of them mirrored."""
    for name in PHOTOGRAPHS:
        photograph = Image.fromarray(getattr(skimage.data, name)())
        for _ in range(CROPS_EACH):
            side = int(min(photograph.size) * rng.uniform(0.35, 1))
            left, upper = (int(rng.integers(length - side + 1)) for length in photograph.size)
            crop = photograph.crop((left, upper, left + side, upper + side))
            yield ImageOps.mirror(crop) if rng.random() < 0.5 else crop


def make_codebook(rng: np.random.Generator) -> sift.Codebook:
    found = np.concatenate([sift.descriptors(crop) for crop in crops(rng)])
    found = rng.permutation(found)[:POINTS]
    mean = found.mean(axis=0)
    axes = np.linalg.svd(found - mean, full_matrices=False).Vh[: sift.DIMENSIONS].T

    def centres(count: int) -> Floats:
        result: Floats = kmeans2((found - mean) @ axes, count, 15, minit="points", seed=rng)[0]
        return result

    return sift.Codebook(mean, axes, centres(sift.WORDS), centres(sift.COARSE_WORDS))


if __name__ == "__main__":
    sift.CODEBOOK_FILE.write_bytes(files.dumps(make_codebook(np.random.default_rng(0))))
