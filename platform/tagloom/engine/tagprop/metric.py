"""Metric learning: the weights θ of d_θ = Σ_b θ_b d_b under which neighbours predict best."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagloom.engine.arrays import Floats, Ints, top
from tagloom.engine.index import Index
from tagloom.engine.labels import Labels
from tagloom.engine.neighbours import Neighbours, chunks, nearest, positions
from tagloom.engine.progress import Progress, silent
from tagloom.engine.tagprop.spaces import Space, sample
from tagloom.engine.tagprop.votes import observed

NEIGHBOURS = 200
# For so many neighbours an index pays later than for a few, and must look wider.
EXACT_LIMIT, PROBED_CELLS = 20_000, 24
EPSILON = 1e-5
FITTING_IMAGES = 1500
# The pull of log θ towards its default, in images' worth of evidence.
PRIOR = 1.0


class Likelihood:
    """Equation 7 as a function of θ, for fixed neighbours of some labelled images."""

    def __init__(self, similarities: Floats, index: Ints, own: Labels, carried: csr_array) -> None:
        """`similarities` is (spaces, images, K), to the rows `index` of the 0-to-1 `carried`."""
        self.similarities, self.index = similarities, index
        self.present = own.positives().toarray().ravel() > 0
        absent = observed(own).ravel() & ~self.present
        # Equation 8: all the presences together count as much as all the absences.
        costs = self.present / max(self.present.sum(), 1) + absent / max(absent.sum(), 1)
        self.costs = costs.astype(np.float32)
        # Equation 1 for all images at once, as a map from (image, neighbour) to (image, tag).
        pairs = carried[index.ravel()].tocoo()
        cells = pairs.row.astype(np.int64) // index.shape[1] * own.tags + pairs.col
        self.transfer = csr_array((pairs.data, (pairs.row, cells)), (index.size, len(costs))).T

    def loss(self, weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """-L and its gradient."""
        combined = np.tensordot(weights.astype(np.float32), self.similarities, axes=1)
        shares = Neighbours(self.index, combined).weights()
        votes = np.minimum(self.transfer @ shares.ravel(), 1)
        likelihoods = EPSILON + (1 - 2 * EPSILON) * np.where(self.present, votes, 1 - votes)
        by_vote = np.where(self.present, -self.costs, self.costs) / likelihoods
        by_share = (self.transfer.T @ by_vote).reshape(shares.shape)
        by_similarity = shares * (by_share - (shares * by_share).sum(axis=1, keepdims=True))
        gradient = np.tensordot(self.similarities, by_similarity, axes=2).astype(np.float64)
        return -float((self.costs * np.log(likelihoods)).sum(dtype=np.float64)), gradient


def default_weights(spaces: Sequence[Space]) -> Floats:
    return np.array([space.default_weight for space in spaces], np.float32)


def learn_weights(
    spaces: Sequence[Space], labelled_rows: Ints, labels: Labels, seed: int
) -> Floats:
    """θ, one positive weight a space, from predicting a sample of the labelled images."""
    from scipy.optimize import minimize  # the web process never needs it

    default = default_weights(spaces)
    if labels.images < 3 or not labels.positive_counts().any():
        return default
    chosen = sample(labels.images, FITTING_IMAGES, seed)
    queries, keys = _weighted(spaces, default, labelled_rows[chosen])
    index = nearest(queries, keys, min(NEIGHBOURS, labels.images - 1), chosen).index
    similarities = np.stack([_similarities(each, labelled_rows[chosen], index) for each in spaces])
    likelihood = Likelihood(similarities, index, labels.of_images(chosen), labels.positives())
    prior = PRIOR / len(chosen)

    def objective(log_change: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = default.astype(np.float64) * np.exp(log_change)
        loss, gradient = likelihood.loss(weights)
        penalty = prior / 2 * float(log_change @ log_change)
        return loss + penalty, gradient * weights + prior * log_change

    best = minimize(
        objective,
        np.zeros(len(spaces)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-6, 4)] * len(spaces),
        options={"maxiter": 40, "ftol": 1e-5},
    )
    learned: Floats = (default * np.exp(best.x)).astype(np.float32)
    return learned


def find_neighbours(
    spaces: Sequence[Space],
    weights: Floats,
    labelled_rows: Ints,
    count: int = NEIGHBOURS,
    progress: Progress = silent,
) -> Neighbours:
    """Every image's nearest labelled images by d_θ, itself left out."""
    queries, keys = _weighted(spaces, weights, slice(None))
    own = positions(labelled_rows, len(queries))
    if len(keys) <= EXACT_LIMIT:
        return nearest(queries, keys, count, own, progress)
    index, shape = Index.of(keys, probed_cells=PROBED_CELLS), (len(queries), count)
    found = Neighbours(np.empty(shape, np.int64), np.empty(shape, np.float32))
    for chunk in chunks(len(queries), 10 * count):
        near = index.search(queries[chunk], count + 1)
        near.similarities[near.index == own[chunk, None]] = -np.inf
        kept = top(near.similarities, count)
        found.index[chunk] = np.take_along_axis(near.index, kept, axis=1)
        found.similarities[chunk] = np.take_along_axis(near.similarities, kept, axis=1)
        progress(chunk.stop / len(queries))
    return found


def _weighted(
    spaces: Sequence[Space], weights: Floats, rows: Ints | slice
) -> tuple[Floats, Floats]:
    """Queries and keys whose one dot product is -d_θ."""
    keys = np.hstack([space.keys for space in spaces])
    queries = np.hstack([space.queries[rows] for space in spaces])
    # Alike on both sides, so that an index groups the keys by the same distance.
    scales = np.repeat(np.sqrt(weights), [space.keys.shape[1] for space in spaces])
    return np.multiply(queries, scales, out=queries), np.multiply(keys, scales, out=keys)


def _similarities(space: Space, rows: Ints, index: Ints) -> Floats:
    # Whole products are faster than gathering K keys for each query.
    parts = [
        np.take_along_axis(space.queries[rows[chunk]] @ space.keys.T, index[chunk], axis=1)
        for chunk in chunks(len(rows), len(space.keys))
    ]
    return np.concatenate(parts)
