"""The answers of the other images that each image consults, and weighted tallies of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.labels import NO, YES, Answers


@dataclass(frozen=True)
class Ballots:
    """Each image has the same number of seats, and another image, or none, votes from each.

    Tallies take weights that broadcast to (images, seats) and return (images, tags).
    """

    existed: Ints  # (images, seats), as in Labels; 0 for an empty seat
    seats: Ints  # (answers,), flat positions in (images, seats)
    columns: Ints  # (answers,)
    answers: Answers  # (answers,)
    tags: int
    listed: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # as in Labels

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """Of several images, from those of one image each."""
        return cls(
            np.vstack([each.existed for each in parts]),
            np.concatenate([each.seats + n * each.existed.size for n, each in enumerate(parts)]),
            np.concatenate([each.columns for each in parts]),
            np.concatenate([each.answers for each in parts]),
            parts[0].tags,
        )

    def __add__(self, other: Self) -> Self:
        """Fill this one's empty seats from the other."""
        return type(self)(
            self.existed + other.existed,
            np.concatenate([self.seats, other.seats]),
            np.concatenate([self.columns, other.columns]),
            np.concatenate([self.answers, other.answers]),
            self.tags,
            np.union1d(self.listed, other.listed) if len(other.listed) else self.listed,
        )

    def of_image(self, image: int) -> Self:
        first = image * self.existed.shape[1]
        own = (self.seats >= first) & (self.seats < first + self.existed.shape[1])
        answers = self.seats[own] - first, self.columns[own], self.answers[own]
        return type(self)(self.existed[[image]], *answers, self.tags, self.listed)

    def seats_for(self, column: int) -> Ints:
        """The seats that say yes to a tag."""
        return np.extract((self.columns == column) & (self.answers == YES), self.seats)

    def yes(self, weights: Floats | float = 1.0) -> Floats:
        return self.total(self._per_answer(weights) * (self.answers == YES))

    def no(self, weights: Floats | float = 1.0) -> Floats:
        return self.total(self._per_answer(weights) * (self.answers == NO))

    def seen(self, weights: Floats | float = 1.0) -> Floats:
        """The weight of the voters that answered the tag, or met it as in `Labels.met`."""
        images, width = len(self.existed), self.tags + 1
        ends = np.minimum(self.existed, self.tags) + width * np.arange(images)[:, None]
        ending = np.bincount(ends.ravel(), self._per_seat(weights), images * width)
        seen: Floats = ending.reshape(images, width)[:, :0:-1].cumsum(1, np.float32)[:, ::-1]
        late = self.columns >= self.existed.ravel()[self.seats]
        if not late.any():
            return seen
        on_list = np.isin(self.columns, self.listed) & (self.existed.ravel()[self.seats] == 0)
        has_list = np.zeros(self.existed.size, bool)
        has_list[self.seats[on_list & (self.answers == YES)]] = True
        lists = (self._per_seat(weights) * has_list).reshape(self.existed.shape)
        seen[:, self.listed] += lists.sum(axis=1, keepdims=True)
        late &= ~(on_list & has_list[self.seats])
        seen += self.total(self._per_answer(weights) * late)
        return seen

    def total(self, values: Floats) -> Floats:
        """Add up one value for each answer."""
        images, seats = self.existed.shape
        cells = self.seats // max(seats, 1) * self.tags + self.columns
        sums = np.bincount(cells, values, images * self.tags)
        return sums.astype(np.float32).reshape(images, self.tags)

    def _per_seat(self, weights: Floats | float) -> Floats:
        return np.full(self.existed.shape, weights, np.float32).ravel()

    def _per_answer(self, weights: Floats | float) -> Floats:
        return self._per_seat(weights)[self.seats]
