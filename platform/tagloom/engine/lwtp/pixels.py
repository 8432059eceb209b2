"""Pictures as small arrays, for the descriptors that are computed from them."""

import numpy as np
from PIL import Image

from tagloom.engine.arrays import Floats


def resized(image: Image.Image, width: int, height: int) -> Floats:
    """(height, width, 3) red, green and blue, from 0 to 1."""
    small = image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC, reducing_gap=3)
    return np.asarray(small, np.float32) / np.float32(255)


def converted(rgb: Floats, code: int) -> Floats:
    """The picture in the colour space of one of OpenCV's `COLOR_RGB2…` codes."""
    import cv2  # loaded late, for a quick start

    return np.asarray(cv2.cvtColor(rgb, code), np.float32)


def grid_means(maps: Floats, cells: int) -> Floats:
    """Average (..., height, width) maps over a grid, giving (..., cells, cells)."""
    *others, height, width = maps.shape
    tiles = maps.reshape(*others, cells, height // cells, cells, width // cells)
    means: Floats = tiles.mean(axis=-3).mean(axis=-1)
    return means
