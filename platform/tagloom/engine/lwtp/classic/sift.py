"""Dense SIFT, counted against a fixed codebook that `make_codebook` generates."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tagloom.engine import files
from tagloom.engine.arrays import Floats, Ints, unit_rows

CODEBOOK_FILE = Path(__file__).with_name("codebook.safetensors")
WORDS, COARSE_WORDS, DIMENSIONS = 768, 24, 40
RESIDUAL_LENGTH = COARSE_WORDS * DIMENSIONS

PIXELS = 160 * 160
# (distance between points, OpenCV's keypoint size); a descriptor spans six times the size.
GRIDS = ((5, 2.0), (8, 4.0))


@dataclass(frozen=True)
class Codebook:
    mean: Floats  # (128,)
    axes: Floats  # (128, DIMENSIONS)
    words: Floats  # (WORDS, DIMENSIONS)
    coarse_words: Floats  # (COARSE_WORDS, DIMENSIONS)


def descriptors(image: Image.Image) -> Floats:
    """Upright RootSIFT on a grid, (points, 128), at one size whatever the picture's."""
    aspect = np.clip(image.width / image.height, 1 / 3, 3)
    width, height = round((PIXELS * aspect) ** 0.5), round((PIXELS / aspect) ** 0.5)
    grey = image.convert("L").resize((width, height), Image.Resampling.BICUBIC, reducing_gap=3)
    points = [
        cv2.KeyPoint(x, y, size, 0)
        for step, size in GRIDS
        for y in range(step, height - step + 1, step)
        for x in range(step, width - step + 1, step)
    ]
    # OpenCV's default blur of 1.6 would erase most texture at this size.
    _, found = cv2.SIFT.create(sigma=0.8).compute(np.asarray(grey), points)
    return unit_rows(np.sqrt(np.asarray(found, np.float32)))


def word_statistics(image: Image.Image) -> tuple[Floats, Floats]:
    """The histogram of words, and the summed offsets from each coarse word (VLAD).

    The offsets recover what a codebook loses by not being made from the project's own pictures.
    """
    book = _codebook()
    points = (descriptors(image) - book.mean) @ book.axes
    counts = np.bincount(_closest(points, book.words), minlength=WORDS).astype(np.float32)
    coarse = _closest(points, book.coarse_words)
    membership = np.eye(COARSE_WORDS, dtype=np.float32)[coarse]
    offsets = (membership.T @ (points - book.coarse_words[coarse])).ravel()
    return unit_rows(np.sqrt(counts)), unit_rows(np.sign(offsets) * np.sqrt(np.abs(offsets)))


def _closest(points: Floats, words: Floats) -> Ints:
    closest: Ints = (points @ words.T - (words**2).sum(axis=1) / 2).argmax(axis=1)
    return closest


@cache
def _codebook() -> Codebook:
    return files.loads(Codebook, CODEBOOK_FILE.read_bytes())
