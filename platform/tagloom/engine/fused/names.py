"""The tags' names as vectors: how well each fits a picture, and how alike they are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.arrays import Bools, Floats

# Names closer than this to the average name are not told apart any more sharply.
SMALLEST_DIFFERENCE = 0.25


@dataclass(frozen=True)
class Names:
    """All names share most of their direction, so each is also seen as a unit vector from the mean.

    Those vectors are never formed: reading a large vocabulary is what takes the time.
    """

    vectors: Floats  # (tags, dimensions)
    mean: Floats
    embedded: Bools
    scales: Floats  # 1 / |vector − mean|, or 0 for a name that is not embedded

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        total = np.ones(len(vectors), np.float32) @ vectors
        to_total = vectors @ total
        embedded = to_total != 0
        count = max(int(embedded.sum()), 1)
        mean = total / count
        squares = np.maximum(1 - 2 * to_total / count + mean @ mean, SMALLEST_DIFFERENCE**2)
        return cls(vectors, mean, embedded, embedded / np.sqrt(squares))

    def __len__(self) -> int:
        return len(self.vectors)

    def cosines(self, others: Floats) -> Floats:
        """From (any, dimensions) to (any, tags)."""
        return (self.vectors @ others.T).T

    def from_mean(self, cosines: Floats, others: Floats) -> Floats:
        """Turn those cosines into products with the names as seen from their mean."""
        products: Floats = (cosines - (others @ self.mean)[:, None]) * self.scales
        return products

    def kinship(self, weights: Floats) -> Floats:
        """For each tag t, Σ weight_k · cos(t, k) over the other tags k; both (any, tags)."""
        scaled = weights * self.scales
        used = np.flatnonzero(scaled.any(axis=0))
        some = used if 2 * len(used) < len(self) else slice(None)
        blends = scaled[:, some] @ self.vectors[some] - scaled.sum(axis=1)[:, None] * self.mean
        kinship: Floats = self.from_mean(self.cosines(blends), blends) - weights * self.embedded
        return kinship
