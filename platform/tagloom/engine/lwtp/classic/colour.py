"""RGB, LAB and HSV histograms: a fine one of the picture, and coarse ones of its thirds."""

from dataclasses import dataclass

import cv2
import numpy as np

from tagloom.engine.arrays import Floats, unit_rows
from tagloom.engine.lwtp.pixels import converted

FINE_BINS, COARSE_BINS, STRIPES = 10, 5, 3
LENGTH = FINE_BINS**3 + STRIPES * COARSE_BINS**3
# Below the usual square root, since a small patch of an unusual colour says a lot.
POWER = 0.4


@dataclass(frozen=True)
class ColourSpace:
    conversion: int | None
    lowest: tuple[float, float, float]
    highest: tuple[float, float, float]


SPACES = {
    "rgb": ColourSpace(None, (0, 0, 0), (1, 1, 1)),
    # Photographs seldom reach the outer a and b values, which fall into the end bins.
    "lab": ColourSpace(cv2.COLOR_RGB2Lab, (0, -45, -50), (100, 55, 60)),
    "hsv": ColourSpace(cv2.COLOR_RGB2HSV, (0, 0, 0), (360, 1, 1)),
}


def histograms(rgb: Floats, space: ColourSpace) -> Floats:
    """(LENGTH,) from (height, width, 3); dot products approximate the Hellinger kernel."""
    pixels = rgb if space.conversion is None else converted(rgb, space.conversion)
    lowest, highest = np.array([space.lowest, space.highest], np.float32)
    scaled = np.clip((pixels - lowest) / (highest - lowest), 0, 0.9999)
    whole = _counts(scaled, FINE_BINS)
    stripes = np.concatenate(
        [_counts(part, COARSE_BINS) for part in np.array_split(scaled, STRIPES)]
    )
    return np.concatenate([unit_rows(whole**POWER), unit_rows(stripes**POWER)])


def _counts(scaled: Floats, bins: int) -> Floats:
    counts = cv2.calcHist([scaled], [0, 1, 2], None, [bins] * 3, [0, 1] * 3)
    return np.asarray(counts, np.float32).ravel()
