"""The labelled images, kept so that any few of them can be looked up quickly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tagloom.engine.arrays import NOBODY, Bools, Floats, Ints, look_up
from tagloom.engine.fused.ballots import Ballots
from tagloom.engine.index import Index
from tagloom.engine.labels import Answers, Labels
from tagloom.engine.tagprop.spaces import about


@dataclass(frozen=True)
class Memory:
    ids: Ints
    index: Index  # of centred vectors
    has_picture: Bools
    # Labels, taken apart: plain arrays can be stored, and are quicker to pick a few rows from.
    existed: Ints
    starts: Ints
    columns: Ints
    answers: Answers
    listed: Ints

    @classmethod
    def of(cls, ids: Ints, vectors: Floats, labels: Labels, centre: Floats, seed: int = 0) -> Self:
        index = Index.of(about(vectors, centre), seed)
        return cls._of(ids, index, np.asarray(vectors.any(axis=1)), labels)

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        labels, vectors = (
            Labels.finished(np.zeros((0, 0), np.int8)),
            np.zeros((0, dimensions), np.float32),
        )
        return cls._of(np.zeros(0, np.int64), Index.of(vectors), np.zeros(0, bool), labels)

    @classmethod
    def _of(cls, ids: Ints, index: Index, has_picture: Bools, labels: Labels) -> Self:
        answers = labels.answers
        parts = labels.existed, answers.indptr, answers.indices, answers.data, labels.listed
        return cls(np.asarray(ids, np.int64), index, has_picture, *parts)

    def renewed(
        self, ids: Ints, vectors_at: Callable[[Bools], Floats], labels: Labels, centre: Floats
    ) -> Self:
        """Like `of` with the same centre, but it asks only for the vectors that this one lacks."""
        if not len(self):
            return self.of(ids, vectors_at(np.ones(len(ids), bool)), labels, centre)
        rows = self.rows_of(ids)
        has_picture, centred = self.has_picture[rows] & (rows != NOBODY), self.index.vectors(rows)
        if (lacking := ~has_picture).any():
            vectors = vectors_at(lacking)
            has_picture[lacking], centred[lacking] = vectors.any(axis=1), about(vectors, centre)
        return self._of(ids, Index(centred, np.empty(0, np.uint8)), has_picture, labels)

    def __len__(self) -> int:
        return len(self.ids)

    def rows_of(self, ids: Ints) -> Ints:
        return look_up(self.ids, self._by_id, ids)

    def ballots(self, rows: Ints, tags: int) -> Ballots:
        """The answers of (images, seats) rows, any of which may be NOBODY."""
        seats = np.flatnonzero(rows != NOBODY)
        voters = rows.ravel()[seats]
        existed = np.zeros(rows.size, np.int64)
        existed[seats] = self.existed[voters]
        first, end = self.starts[voters], self.starts[voters + 1]
        lengths = end - first
        entries = np.repeat(end - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        return Ballots(
            existed.reshape(rows.shape),
            np.repeat(seats, lengths),
            self.columns[entries],
            self.answers[entries],
            tags,
            self.listed,
        )

    def tally(self, tags: int) -> Floats:
        """(2, tags): how many images have each tag, and how many have seen it."""
        if tags not in self._tallies:
            everyone = self.ballots(np.arange(len(self))[None], tags)
            self._tallies[tags] = np.concatenate([everyone.yes(), everyone.seen()])
        return self._tallies[tags]

    @cached_property
    def _tallies(self) -> dict[int, Floats]:
        return {}

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.ids)
