"""The labelled images that look most like each image, and what each one's word is worth."""

from dataclasses import dataclass

import numpy as np

from tagloom.engine.arrays import NOBODY, Floats, Ints, top
from tagloom.engine.fused.ballots import Ballots
from tagloom.engine.fused.memory import Memory
from tagloom.engine.neighbours import Neighbours

COUNT = 64

# Kernel ridge regression with k = exp(KERNEL_SHARPNESS · (cosine − 1)).
KERNEL_SHARPNESS = 2.0
RIDGE = 0.5


@dataclass(frozen=True)
class Lookalikes:
    """(images, seats), nearest first. An empty seat has a similarity of minus infinity."""

    ids: Ints
    similarities: Floats
    vectors: Floats  # (images, seats, dimensions)
    ballots: Ballots

    def shares(self, sharpness: float) -> Floats:
        """The weights of neighbour propagation, LWTP's equation 2."""
        return Neighbours(self.ids, sharpness * self.similarities).weights()

    def regression(self) -> tuple[Floats, Floats]:
        """Kernel ridge weights (K + λI)⁻¹k, and the share of the image that each accounts for.

        Unlike the shares, these do not count ten near-duplicates ten times. Solving among the
        nearest few keeps the cost flat, and lets a new label count without any retraining.
        """
        to_image = np.exp(KERNEL_SHARPNESS * (self.similarities - 1))
        taken = to_image > 0
        among = np.exp(KERNEL_SHARPNESS * (self.vectors @ self.vectors.mT - 1))
        among *= taken[:, None, :] & taken[:, :, None]
        among += RIDGE * np.eye(taken.shape[1], dtype=np.float32)
        weights = np.linalg.solve(among, to_image[..., None])[..., 0].astype(np.float32)
        return weights, weights * to_image


def find(queries: Floats, memories: list[tuple[Memory, Ints]], tags: int) -> Lookalikes:
    """Search the memories as one, leaving out the (images, any) rows paired with each."""
    found = [_search(queries, memory, left_out) for memory, left_out in memories]
    similarities = np.hstack([each.similarities for each in found])
    best = top(similarities, COUNT)
    similarities = np.take_along_axis(similarities, best, axis=1)
    rows = np.take_along_axis(np.hstack([each.index for each in found]), best, axis=1)
    sources = np.repeat(np.arange(len(found)), [each.index.shape[1] for each in found])[best]

    ids = np.full(rows.shape, NOBODY)
    vectors = np.zeros((*rows.shape, queries.shape[1]), np.float32)
    ballots = []
    for source, (memory, _) in enumerate(memories):
        mine = (sources == source) & (similarities > -np.inf)
        ids[mine], vectors[mine] = memory.ids[rows[mine]], memory.index.vectors(rows[mine])
        ballots.append(memory.ballots(np.where(mine, rows, NOBODY), tags))
    return Lookalikes(ids, similarities, vectors, sum(ballots[1:], ballots[0]))


def _search(queries: Floats, memory: Memory, left_out: Ints) -> Neighbours:
    if not (queries.any() and memory.has_picture.any()):
        return Neighbours(left_out[:, :0], queries[:, :0])
    found = memory.index.search(queries, COUNT + left_out.shape[1])
    usable = memory.has_picture[found.index] & queries.any(axis=1, keepdims=True)
    usable &= (found.index[:, :, None] != left_out[:, None, :]).all(axis=2)
    return Neighbours(found.index, np.where(usable, found.similarities, -np.inf))
