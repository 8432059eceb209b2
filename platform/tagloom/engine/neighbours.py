"""Exact search for the labelled images most like each image."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagloom.engine.arrays import Floats, Ints, top
from tagloom.engine.progress import Progress, silent

CELLS_AT_ONCE = 4_000_000


def chunks(rows: int, columns: int) -> Iterator[slice]:
    """Runs of rows short enough for a dense (rows, columns) array to stay small."""
    step = max(32, CELLS_AT_ONCE // max(columns, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def positions(rows: Ints, images: int) -> Ints:
    """For each of `images` images, its position in `rows`, or -1 if it is not there."""
    result = np.full(images, -1)
    result[rows] = np.arange(len(rows))
    return result


@dataclass(frozen=True)
class Neighbours:
    """Positions among the keys and their similarities, both (queries, K), nearest first.

    When there are too few keys to fill a row without the image itself, it takes the last place
    with a similarity of minus infinity, and so with no weight.
    """

    index: Ints
    similarities: Floats

    def of_images(self, rows: Ints | slice) -> Self:
        return type(self)(self.index[rows], self.similarities[rows])

    def first(self, count: int) -> Self:
        return type(self)(self.index[:, :count], self.similarities[:, :count])

    def weights(self) -> Floats:
        """π_ij = exp(s_ij) / Σ_j' exp(s_ij'), LWTP's equation 2 with s = -d."""
        highest = self.similarities.max(axis=1, keepdims=True, initial=-1e30)
        # The floor keeps float32 out of its slow subnormal range.
        weights: Floats = np.exp(np.maximum(self.similarities - highest, -40))
        weights[np.isneginf(self.similarities)] = 0
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
        return weights

    def weight_matrix(self, keys: int) -> csr_array:
        """π as a sparse (queries, keys) matrix."""
        queries, count = self.index.shape
        starts = np.arange(queries + 1) * count
        return csr_array((self.weights().ravel(), self.index.flatten(), starts), (queries, keys))


def nearest(
    queries: Floats, keys: Floats, count: int, own: Ints | None = None, progress: Progress = silent
) -> Neighbours:
    """The `count` keys with the highest dot product with each query.

    `own[i]` is the position of query i itself among the keys, which is left out, or -1.
    """
    shape = len(queries), min(count, len(keys))
    found = Neighbours(np.empty(shape, np.int64), np.empty(shape, np.float32))
    for chunk in chunks(len(queries), len(keys)):
        similarities = queries[chunk] @ keys.T
        if own is not None:
            among_keys = np.flatnonzero(own[chunk] >= 0)
            similarities[among_keys, own[chunk][among_keys]] = -np.inf
        found.index[chunk] = top(similarities, count)
        found.similarities[chunk] = np.take_along_axis(similarities, found.index[chunk], axis=1)
        progress(chunk.stop / len(queries))
    return found
