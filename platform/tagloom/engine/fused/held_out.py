"""Priors of labelled images made without their own answers, for the later stages to learn from."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.arrays import Bools, Floats, Ints, sigmoid

BATCH = 128


@dataclass(frozen=True)
class HeldOut:
    """Arrays of (trials, columns). A small project's images each have several trials."""

    rows: Ints  # (trials,), in the corpus
    columns: Ints
    logits: Floats
    present: Bools
    observed: Bools

    @property
    def images(self) -> int:
        return len(np.unique(self.rows))

    def of_tags(self, columns: Ints) -> Self:
        """Given by their positions among the present columns."""
        arrays = self.logits[:, columns], self.present[:, columns], self.observed[:, columns]
        return type(self)(self.rows, self.columns[columns], *arrays)

    def steps(self, passes: int, at_least: int) -> int:
        return max(at_least, math.ceil(passes * self.images / BATCH))

    def batches(self, steps: int, rng: np.random.Generator) -> Iterator[Ints]:
        yield from np.resize(rng.permutation(len(self.rows)), (steps, BATCH))

    def errors(self, trials: Ints, shifts: Floats) -> Floats:
        """The gradient of the log loss by some shifts of those trials' log odds."""
        errors: Floats = sigmoid(self.logits[trials] + shifts) - self.present[trials]
        errors *= self.observed[trials]
        return errors
