"""Each tag's own correction: a logistic regression on the picture, fitted to held-out errors.

The signals weigh all tags alike and look only at nearby images. This learns the rest, such as
that annotators name the grass in landscapes and pass over it in portraits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.adam import Adam
from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.fused.held_out import BATCH, HeldOut
from tagloom.engine.tagprop.spaces import about

PASSES = 6
MIN_STEPS = 40
RATE = 0.04

# Precisions of the Gaussian priors.
WEIGHT_PRECISION = 1.0
BIAS_PRECISION = 2.0


@dataclass(frozen=True)
class Head:
    columns: Ints
    weights: Floats  # (dimensions, columns)
    bias: Floats

    @classmethod
    def zero(cls, dimensions: int, columns: Ints) -> Self:
        weights = np.zeros((dimensions, len(columns)), np.float32)
        return cls(columns, weights, np.zeros(len(columns), np.float32))

    def shifts(self, pictures: Floats) -> Floats:
        """From centred (images, dimensions) to changes in log odds, (images, columns)."""
        return pictures @ self.weights + self.bias

    @classmethod
    def fit(
        cls, held_out: HeldOut, vectors: Floats, centre: Floats, rng: np.random.Generator
    ) -> Self:
        """`vectors` has a row for each image of the corpus."""
        head = cls.zero(len(centre), held_out.columns)
        steps, share = held_out.steps(PASSES, MIN_STEPS), BATCH / held_out.images
        optimiser = Adam([head.weights, head.bias], RATE, steps)
        for trials in held_out.batches(steps, rng):
            pictures = about(vectors[held_out.rows[trials]], centre)
            errors = held_out.errors(trials, head.shifts(pictures))
            by_weights = pictures.T @ errors + share * WEIGHT_PRECISION * head.weights
            optimiser.descend([by_weights, errors.sum(axis=0) + share * BIAS_PRECISION * head.bias])
        return head
