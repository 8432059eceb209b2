"""Small synthetic projects whose vectors behave roughly like the encoder's."""

from dataclasses import dataclass

import numpy as np

from tagloom.engine import fused
from tagloom.engine.arrays import unit_rows
from tagloom.engine.labels import Labels

DIMENSIONS = 64


def nearby(*entries, finished=None):
    """From (offset, column, answer) triples. By default their images are the finished ones."""
    offsets, columns, answers = np.array(entries, np.int64).reshape(-1, 3).T
    finished = np.unique(offsets) if finished is None else np.array(finished, np.int64)
    return fused.Nearby(offsets, columns, answers.astype(np.int8), finished)


@dataclass
class World:
    truth: np.ndarray
    vectors: np.ndarray
    names: np.ndarray

    @classmethod
    def of(cls, truth, *, noise=0.1, readable=True, seed=0):
        """A picture is the sum of its tags' looks. A name has a little of its tag's look."""
        rng = np.random.default_rng(seed)
        images, tags = truth.shape
        looks, other_looks = unit_rows(rng.standard_normal((2, tags, DIMENSIONS - 1)))
        pictures = unit_rows(truth @ looks + noise * rng.standard_normal((images, DIMENSIONS - 1)))
        names = np.column_stack([0.2 * (looks if readable else other_looks), np.ones(tags)])
        return cls(truth, np.pad(pictures, [(0, 0), (0, 1)]), unit_rows(names))

    def images(self, rows):
        rows = np.asarray(rows, np.int64)
        return fused.Images(rows + 1000, self.vectors[rows], np.zeros_like(rows), rows)

    def corpus(self, rows, answers=None):
        answers = self.truth[rows].astype(np.int8) if answers is None else answers
        names = self.names[: answers.shape[1]]
        return fused.Corpus(self.images(rows), Labels.finished(answers), names)

    def prior(self, model, row, around=None, recent=None):
        return model.prior(
            row + 1000, self.vectors[row], fused.Names.of(self.names), around or nearby(), recent
        )

    def probabilities(self, model, rows):
        return np.array([self.prior(model, row).probabilities for row in rows])


def scattered(images, tags=20, rate=0.1, seed=0):
    return np.random.default_rng(seed).random((images, tags)) < rate


def found_first(probabilities, truth):
    """The share of the true tags that rank within their image's number of true tags."""
    ranks = np.argsort(np.argsort(-probabilities, axis=1), axis=1)
    return (ranks < truth.sum(axis=1, keepdims=True))[truth].mean()
