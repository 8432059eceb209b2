"""The LWTP paper's features. They need no download, and depend on nothing but the picture."""

import cv2
import numpy as np
from PIL import Image

from tagloom.engine.arrays import Floats
from tagloom.engine.lwtp.classic import colour, sift, texture
from tagloom.engine.lwtp.pixels import converted, resized

BLOCK_LENGTHS = {
    "gist": texture.GIST_LENGTH,
    "curvelets": texture.CURVELET_LENGTH,
    **dict.fromkeys(colour.SPACES, colour.LENGTH),
    "sift words": sift.WORDS,
    "sift residuals": sift.RESIDUAL_LENGTH,
}
LENGTH = sum(BLOCK_LENGTHS.values())


def describe(image: Image.Image) -> Floats:
    """(LENGTH,) values between -1 and 1, which lose nothing that matters in float16."""
    square = resized(image, texture.SIDE, texture.SIDE)
    grey = converted(square, cv2.COLOR_RGB2GRAY)
    parts = [
        texture.gist(grey),
        texture.curvelet_spectrum(grey),
        *(colour.histograms(square, space) for space in colour.SPACES.values()),
        *sift.word_statistics(image),
    ]
    return np.concatenate(parts, dtype=np.float32)


def blocks(vectors: Floats) -> list[Floats]:
    """Split stored (images, LENGTH) vectors into one view for each kind of feature."""
    if vectors.shape[1] != LENGTH:
        raise ValueError(f"Classic features have {LENGTH} values, not {vectors.shape[1]}.")
    return np.split(vectors, np.cumsum(list(BLOCK_LENGTHS.values()))[:-1], axis=1)
