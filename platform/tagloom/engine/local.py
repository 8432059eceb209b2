"""Local suggestions: the tags of nearby images in the gallery (ITS paper, equation 7)."""

import numpy as np

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.labels import Answers

# How many positions away an image still counts. It bounds the cost in a huge gallery.
REACH = 2048

# By distance. The image itself, where the equation divides by zero, and whatever is out of reach
# weigh nothing.
WEIGHTS = np.concatenate([[0], 1 / np.log(np.arange(1, REACH + 1) + 1), [0]])


def local_weights(offsets: Ints, columns: Ints, answers: Answers, tags: int) -> Floats:
    """ω = Σ answer / log(|offset| + 1) for each tag, over entries of the gallery's answers."""
    weights = WEIGHTS.take(np.abs(offsets), mode="clip") * answers
    return np.bincount(columns, weights, minlength=tags).astype(np.float32)
