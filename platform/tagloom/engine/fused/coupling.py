"""The conditional RBM, through which the answers so far move the other tags.

An image's prior log odds b, with p = σ(b), set the biases:

    E(v, h | image) = −(v − p)ᵀ W (h − σ(c)) − vᵀb − hᵀc

Centred like this, the prior is the mean-field fixed point while nothing is answered, so W only
learns what the picture and the gallery do not already say. An answer counts by its surprise,
v − p. Inference is one mean-field sweep from that point, and W is trained for exactly that sweep.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.adam import Adam
from tagloom.engine.arrays import Bools, Floats, Ints, sigmoid

HIDDEN = 64
BATCH = 128
PASSES = 12
MIN_UPDATES = 150
RATE = 0.03
PRECISION = 1.0
LONGEST_INTERVIEW = 30


@dataclass(frozen=True)
class Coupling:
    columns: Ints  # the tags that it has taken in
    weights: Floats  # W, (those tags, hidden)
    hidden_bias: Floats  # c

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.int64), np.zeros((0, 0), np.float32), np.zeros(0, np.float32))

    def shifts(self, surprises: Floats) -> Floats:
        """From v − p, zero where unanswered, to the change in log odds; both (..., tags)."""
        shifts = np.zeros_like(surprises)
        shifts[..., self.columns] = self._sweep(surprises[..., self.columns])[1]
        return shifts

    def _sweep(self, surprises: Floats) -> tuple[Floats, Floats]:
        hidden = sigmoid(surprises @ self.weights + self.hidden_bias)
        return hidden, (hidden - sigmoid(self.hidden_bias)) @ self.weights.T

    @classmethod
    def fit(
        cls,
        columns: Ints,
        logits: Floats,
        present: Bools,
        observed: Bools,
        images: int,
        rng: np.random.Generator,
    ) -> Self:
        """Learn from held-out priors and the truth, (examples, columns), of `images` images."""
        model = cls(
            columns,
            0.1 * rng.standard_normal((len(columns), HIDDEN), np.float32),
            np.full(HIDDEN, -1, np.float32),
        )
        steps = max(MIN_UPDATES, math.ceil(PASSES * images / BATCH))
        optimiser = Adam([model.weights, model.hidden_bias], RATE, steps)
        probabilities = sigmoid(logits)
        ranks = np.argsort(np.argsort(-logits, axis=1), axis=1)
        for _ in range(steps):
            rows = rng.integers(len(logits), size=BATCH)
            answered = _part_of_an_interview(ranks[rows], present[rows], rng) & observed[rows]
            surprises = (present[rows] - probabilities[rows]) * answered
            hidden, shifts = model._sweep(surprises)
            errors = (sigmoid(logits[rows] + shifts) - present[rows]) * (observed[rows] & ~answered)
            by_weights, by_bias = model._gradients(surprises, hidden, errors)
            by_weights += PRECISION * BATCH / images * model.weights
            optimiser.descend([by_weights, by_bias])
        return model

    def _gradients(
        self, surprises: Floats, hidden: Floats, errors: Floats
    ) -> tuple[Floats, Floats]:
        resting = sigmoid(self.hidden_bias)
        by_hidden = errors @ self.weights
        by_input = by_hidden * hidden * (1 - hidden)
        by_weights = errors.T @ (hidden - resting) + surprises.T @ by_input
        return by_weights, (by_input - by_hidden * resting * (1 - resting)).sum(axis=0)


def _part_of_an_interview(ranks: Ints, present: Bools, rng: np.random.Generator) -> Bools:
    """Which tags are answered at a random moment: the first few offered, and some typed."""
    offered = ranks < LONGEST_INTERVIEW ** rng.random((len(ranks), 1)) - 0.5
    typed = present & (rng.random(present.shape, np.float32) < 0.2)
    answered: Bools = offered | typed
    return answered
