"""Search for the highest dot products: exact while that is quick, and by a Faiss index beyond."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.neighbours import Neighbours, nearest

EXACT_LIMIT = 8000
PROBED_CELLS = 12
TRAINING_VECTORS_PER_CELL = 40
LANES = 16  # Faiss is ten times slower on vectors whose length is no multiple of this


@dataclass(frozen=True)
class Index:
    """One of the two arrays is empty."""

    exact: Floats  # (vectors, dimensions)
    approximate: NDArray[np.uint8]  # a serialised inverted file of eight-bit vectors

    @classmethod
    def of(cls, vectors: Floats, seed: int = 0, probed_cells: int = PROBED_CELLS) -> Self:
        if len(vectors) <= EXACT_LIMIT or not vectors.any():
            return cls(vectors, np.empty(0, np.uint8))
        import faiss  # most projects never pay for loading it

        cells = round(2 * len(vectors) ** 0.5)
        length, spare = vectors.shape[1], -vectors.shape[1] % LANES
        layout = f"Pad{length + spare}," * bool(spare) + f"IVF{cells},SQ8"
        index = faiss.index_factory(length, layout, faiss.METRIC_INNER_PRODUCT)
        inverted: Any = faiss.extract_index_ivf(index)
        inverted.cp.seed = seed
        inverted.cp.min_points_per_centroid = 1
        inverted.cp.max_points_per_centroid = TRAINING_VECTORS_PER_CELL
        index.train(vectors)
        index.add(vectors)
        inverted.make_direct_map()
        inverted.nprobe = probed_cells
        return cls(vectors[:0].copy(), faiss.serialize_index(index))

    def search(self, queries: Floats, count: int) -> Neighbours:
        """Up to `count` neighbours; a place left empty has a similarity of minus infinity."""
        if not self.approximate.size:
            return nearest(queries, self.exact, count)
        similarities, rows = self._faiss.search(queries, count)
        return Neighbours(np.maximum(rows, 0), np.where(rows < 0, -np.inf, similarities))

    def vectors(self, rows: Ints) -> Floats:
        vectors: Floats = (
            self._faiss.reconstruct_batch(rows) if self.approximate.size else self.exact[rows]
        )
        return vectors

    @cached_property
    def _faiss(self) -> Any:
        import faiss

        return faiss.deserialize_index(self.approximate)
