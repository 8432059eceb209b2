"""Gist (Oliva and Torralba, 2001) and curvelet spectra of a square grey picture."""

from functools import cache

import cv2
import numpy as np
from curvelets.numpy import UDCT
from scipy import fft

from tagloom.engine.arrays import Floats, unit_rows
from tagloom.engine.lwtp.pixels import grid_means

SIDE = 128

GIST_SIDE, GIST_MARGIN = 80, 8
GIST_SCALES, GIST_ORIENTATIONS, GIST_CELLS = 4, 8, 4
GIST_LENGTH = GIST_SCALES * GIST_ORIENTATIONS * GIST_CELLS**2

CURVELET_SCALES = 4
# Six wedges at the coarsest band, doubling at each finer one; four statistics of each.
CURVELET_LENGTH = 4 * 6 * (2 ** (CURVELET_SCALES - 1) - 1)


def gist(grey: Floats) -> Floats:
    """The energy of each Gabor filter in each cell of a grid."""
    small = cv2.resize(grey, (GIST_SIDE, GIST_SIDE), interpolation=cv2.INTER_AREA)
    # Mirrored margins keep the transform from wrapping one edge onto the other.
    padded = np.pad(np.log1p(255 * small), GIST_MARGIN, mode="symmetric")
    detail = padded - cv2.GaussianBlur(padded, (0, 0), 4)
    even = detail / (0.2 + np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 4)))
    responses = fft.ifft2(fft.fft2(even) * _gabor_filters(), overwrite_x=True)
    inner = slice(GIST_MARGIN, -GIST_MARGIN)
    return _compressed(grid_means(np.abs(responses[:, inner, inner]), GIST_CELLS).ravel())


def curvelet_spectrum(grey: Floats) -> Floats:
    """For each wedge, the quartiles and the spread of its coefficients' magnitudes."""
    statistics = []
    for scale in _curvelet_transform().forward(grey)[1:]:
        sizes = np.abs([wedge.ravel() for direction in scale for wedge in direction])
        quartiles = np.sort(sizes)[:, np.arange(1, 4) * sizes.shape[1] // 4]
        statistics += [quartiles.ravel(), sizes.std(axis=1)]
    return _compressed(np.concatenate(statistics))


def _compressed(energies: Floats) -> Floats:
    # The constant keeps a blank picture's rounding errors from being scaled up into a texture.
    return unit_rows(np.sqrt(energies + np.float32(1e-4)))


@cache
def _gabor_filters() -> Floats:
    """Transfer functions, (scales · orientations, side, side)."""
    frequencies = fft.fftfreq(GIST_SIDE + 2 * GIST_MARGIN)
    plane = frequencies + 1j * frequencies[:, None]
    peaks = 0.3 / 1.85 ** np.arange(GIST_SCALES)
    turns = np.exp(1j * np.pi * np.arange(GIST_ORIENTATIONS) / GIST_ORIENTATIONS)
    radial = -3.5 * (np.abs(plane) / peaks[:, None, None] - 1) ** 2
    angular = -2 * np.pi * np.angle(plane * turns[:, None, None]) ** 2
    filters = np.exp(np.maximum(radial[:, None] + angular, -20))
    result: Floats = filters.reshape(-1, *plane.shape).astype(np.float32)
    return result


@cache
def _curvelet_transform() -> UDCT:
    return UDCT(shape=(SIDE, SIDE), num_scales=CURVELET_SCALES, wedges_per_direction=3)
