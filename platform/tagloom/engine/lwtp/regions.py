"""A picture as a coarse grid of saliency and appearance, from which regions are found later."""

import numpy as np
from PIL import Image

from tagloom.engine.arrays import Floats
from tagloom.engine.lwtp.pixels import converted, grid_means, resized

GRID = 12
CELLS = GRID * GRID
# Saliency; then L, a and b; then the horizontal and the vertical texture.
CHANNELS = 6
LENGTH = CHANNELS * CELLS

SIDE = 8 * GRID
# Appearance is scaled so that cells about one unit apart look like the same stuff.
COLOUR_UNITS = np.array([20, 10, 10], np.float32)


def describe(image: Image.Image) -> Floats:
    """(LENGTH,) values, which lose nothing that matters in float16."""
    import cv2  # loaded late, for a quick start

    lab = converted(resized(image, SIDE, SIDE), cv2.COLOR_RGB2Lab)
    slopes = np.abs(np.gradient(lab[..., 0]))
    channels: list[Floats] = [
        grid_means(frequency_tuned_saliency(lab)[None], GRID),
        grid_means(np.moveaxis(lab / COLOUR_UNITS, -1, 0), GRID),
        np.log1p(grid_means(slopes, GRID)) * np.float32(1.5),
    ]
    return np.concatenate(channels, dtype=np.float32).ravel()


def frequency_tuned_saliency(lab: Floats) -> Floats:
    """S(x, y) = ‖mean colour - blurred colour at (x, y)‖ (Achanta and others, 2009)."""
    import cv2

    blurred = np.asarray(cv2.GaussianBlur(lab, (5, 5), 0), np.float32)
    saliency: Floats = np.linalg.norm(blurred - lab.mean(axis=(0, 1)), axis=-1)
    return saliency


def foreground(descriptors: Floats) -> Floats:
    """(images, CELLS): how surely each cell is salient, from 0 to 1.

    Achanta keeps what is twice as salient as the picture's mean. Cells are coarser than his
    segments, so this is a ramp that reaches 1 there.
    """
    saliency = np.asarray(descriptors[:, :CELLS], np.float32)
    relative = saliency / np.maximum(saliency.mean(axis=1, keepdims=True), 1)
    ramp: Floats = np.clip((relative - 0.5) / 1.5, 0, 1)
    return ramp


def shared(descriptors: Floats, others: Floats) -> Floats:
    """(pairs, CELLS): how well each cell can be composed from the other picture, from 0 to 1.

    This is the idea of co-segmentation by composition (Faktor and Irani, 2013), on cells.
    """
    own, theirs = _appearance(descriptors), _appearance(others)
    # -‖x - y‖² / 2 = x·y - ‖y‖² / 2 - ‖x‖² / 2, maximised over the other picture's cells y.
    closeness = theirs.mT @ own
    closeness -= (theirs**2).sum(axis=1)[:, :, None] / 2
    likeness: Floats = np.exp(np.clip(2 * closeness.max(axis=1) - (own**2).sum(axis=1), -20, 0))
    return likeness


def _appearance(descriptors: Floats) -> Floats:
    return np.asarray(descriptors[:, CELLS:], np.float32).reshape(-1, CHANNELS - 1, CELLS)
