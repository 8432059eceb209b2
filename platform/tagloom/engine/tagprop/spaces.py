"""The base distances whose weights TagProp learns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagloom.engine.arrays import Floats, Ints, unit_rows

# A project of this many images is centred on half its mean.
CENTRING_IMAGES = 20
# Where the principal components are cut into bands.
BAND_EDGES = (8, 32, 128)
AXIS_IMAGES = 5000
# The blocks share this many components; their finest ones cost time and add nothing.
DIMENSIONS = 2048
# Before any learning, a neighbour's weight is exp(SHARPNESS · the mean cosine of the blocks).
SHARPNESS = 12.0


@dataclass(frozen=True)
class Space:
    """A base distance, d(i, j) = -queries[i] · keys[j], from any image to a labelled one."""

    queries: Floats  # (images, dimensions)
    keys: Floats  # (labelled images, dimensions)
    default_weight: float


def sample(population: int, limit: int, seed: int) -> Ints:
    """At most `limit` different numbers below `population`, in random order."""
    return np.random.default_rng(seed).permutation(population)[:limit]


def centre_of(vectors: Floats) -> Floats:
    """The mean of unit vectors, shrunk towards zero while they are few. Zeros do not count."""
    count = int(vectors.any(axis=1).sum())
    centre: Floats = vectors.sum(axis=0, dtype=np.float64) / (count + CENTRING_IMAGES)
    return centre.astype(np.float32)


def about(vectors: Floats, centre: Floats) -> Floats:
    """Unit vectors about the centre. The zeros of a missing picture stay zeros."""
    return unit_rows((vectors - centre) * vectors.any(axis=1, keepdims=True))


def centred(block: Floats) -> Floats:
    vectors = unit_rows(np.asarray(block, np.float32))
    return about(vectors, centre_of(vectors))


def principal_axes(vectors: Floats, count: int, seed: int) -> Floats:
    """(dimensions, at most `count`), from the broadest variation to the finest."""
    some = vectors[sample(len(vectors), AXIS_IMAGES, seed)]
    return np.linalg.eigh(some.T @ some).eigenvectors[:, ::-1][:, :count].astype(np.float32)


def bands(vectors: Floats, dimensions: int, seed: int) -> list[Floats]:
    """Split vectors along their principal axes.

    The bands' dot products add up to that of the whole, so equal weights change nothing, and
    learned weights whiten the features as far as the tags reward it.
    """
    axes = principal_axes(vectors, dimensions, seed)
    edges = [edge for edge in BAND_EDGES if edge < axes.shape[1]]
    return [vectors @ np.ascontiguousarray(band) for band in np.split(axes, edges, axis=1)]


def base_spaces(blocks: Sequence[Floats], labelled_rows: Ints, seed: int) -> list[Space]:
    """One space for each band of each block."""
    return [
        Space(band, band[labelled_rows], SHARPNESS / len(blocks))
        for block in blocks
        for band in bands(centred(block), DIMENSIONS // len(blocks), seed)
    ]
