"""The conditional RBM, through which the answers so far move the other tags.

An image's prior log odds b, with p = σ(b), set the biases:

    E(v, h | image) = −(v − p)ᵀ W (h − σ(c)) − vᵀb − hᵀc

Centred like this, the prior is the mean-field fixed point while nothing is answered, so W only
learns what the picture and the gallery do not already say. An answer counts by its surprise,
v − p. Inference is one mean-field sweep from that point, and W is trained for exactly that sweep.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.adam import Adam
from tagloom.engine.arrays import Bools, Floats, Ints, sigmoid
from tagloom.engine.fused.held_out import BATCH, HeldOut

HIDDEN = 64
PASSES = 12
MIN_STEPS = 150
RATE = 0.03
PRECISION = 0.7  # of the Gaussian prior on W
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
        """From v − p, zero where unanswered, to the change in log odds; both (tags,)."""
        shifts = np.zeros(len(surprises), np.float32)
        shifts[self.columns] = self._sweep(surprises[self.columns])[1]
        return shifts

    def _sweep(self, surprises: Floats) -> tuple[Floats, Floats]:
        hidden = sigmoid(surprises @ self.weights + self.hidden_bias)
        return hidden, (hidden - sigmoid(self.hidden_bias)) @ self.weights.T

    @classmethod
    def fit(cls, held_out: HeldOut, rng: np.random.Generator) -> Self:
        """Learn to predict the unanswered tags at random moments of simulated interviews."""
        weights = 0.1 * rng.standard_normal((len(held_out.columns), HIDDEN), np.float32)
        model = cls(held_out.columns, weights, np.full(HIDDEN, -1, np.float32))
        steps, share = held_out.steps(PASSES, MIN_STEPS), BATCH / held_out.images
        optimiser = Adam([model.weights, model.hidden_bias], RATE, steps)
        ranks = np.argsort(np.argsort(-held_out.logits, axis=1), axis=1)
        every_surprise = (held_out.present - sigmoid(held_out.logits)) * held_out.observed
        for trials in held_out.batches(steps, rng):
            answered = _part_of_an_interview(ranks[trials], held_out.present[trials], rng)
            surprises = every_surprise[trials] * answered
            hidden, shifts = model._sweep(surprises)
            errors = held_out.errors(trials, shifts) * ~answered
            by_weights, by_bias = model._gradients(surprises, hidden, errors)
            optimiser.descend([by_weights + share * PRECISION * model.weights, by_bias])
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
