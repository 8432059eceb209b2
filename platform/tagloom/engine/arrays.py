"""Array types and the small operations that every method shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Stands for a row where there is none.
NOBODY = -1


def sigmoid(logits: Floats) -> Floats:
    # NumPy vectorises tanh, and unlike exp it cannot overflow.
    result: Floats = np.tanh(logits * np.float32(0.5))
    result *= 0.5
    result += 0.5
    return result


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)), np.float32)


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length one; a row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def top(scores: Floats, count: int) -> Ints:
    """Indices of the `count` highest scores along the last axis, best first.

    In a single row, the earlier of equal scores wins.
    """
    count = min(count, scores.shape[-1])
    if count == 0:
        return np.empty((*scores.shape[:-1], 0), np.int64)
    if scores.size == scores.shape[-1]:  # one row, which plain indexing does in a third of the time
        row = -scores.ravel()
        chosen = (row <= np.partition(row, count - 1)[count - 1]).nonzero()[0]
        best: Ints = chosen[row[chosen].argsort(kind="stable")[:count]]
        return best.reshape(*scores.shape[:-1], count)
    chosen = np.sort(np.argpartition(-scores, count - 1, axis=-1)[..., :count], axis=-1)
    order = np.argsort(-np.take_along_axis(scores, chosen, -1), axis=-1, kind="stable")
    return np.take_along_axis(chosen, order, -1)


def look_up(keys: Ints, order: Ints, wanted: Ints) -> Ints:
    """The row of each wanted key, or NOBODY. `order` sorts the keys."""
    if not len(keys):
        return np.full(wanted.shape, NOBODY)
    rows = order.take(np.searchsorted(keys, wanted, sorter=order), mode="clip")
    return np.where(keys[rows] == wanted, rows, NOBODY)
