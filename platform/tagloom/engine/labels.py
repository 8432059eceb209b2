"""What is known about each image and tag, in the form that every method trains on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagloom.engine.arrays import Bools, Floats, Ints

YES, NO = 1, -1

# YES, NO, or 0 where there is no answer.
Answers = NDArray[np.int8]

YESES_TO_A_NO = 3  # on open images, from which a tag is taken to be given by listing it


@dataclass(frozen=True)
class Labels:
    """Sparse answers, (images, tags), with the tags in order of creation.

    The first `existed[i]` tags existed when image i was finished. Those of them that it has no
    answer for are weak evidence of absence. Its other unanswered tags are unobserved.

    Keywords and the like say only yes, and leave their images open. Taken alone, they would teach
    that their tags are everywhere. So an open image with any of these `listed` tags is weak
    evidence against the rest of them.
    """

    answers: csr_array
    existed: Ints
    listed: Ints  # columns

    @classmethod
    def of(cls, answers: csr_array, existed: Ints) -> Self:
        on_open = np.repeat(existed == 0, np.diff(answers.indptr))
        yeses, noes = (
            np.bincount(answers.indices[on_open & (answers.data == given)], None, answers.shape[1])
            for given in (YES, NO)
        )
        return cls(answers, existed, np.flatnonzero(yeses > YESES_TO_A_NO * noes))

    @classmethod
    def finished(cls, answers: Answers | csr_array) -> Self:
        """Labels of images that were all finished with the whole vocabulary in place."""
        images, tags = answers.shape
        return cls.of(csr_array(answers, dtype=np.int8), np.full(images, tags))

    @property
    def images(self) -> int:
        return int(self.answers.shape[0])

    @property
    def tags(self) -> int:
        return int(self.answers.shape[1])

    def positives(self) -> csr_array:
        """1.0 for each yes."""
        return (self.answers == YES).astype(np.float32)

    def positive_counts(self) -> Ints:
        return np.bincount(self.answers.indices[self.answers.data == YES], minlength=self.tags)

    @cached_property
    def has_list(self) -> Bools:
        """(images,)"""
        found: Bools = (self.existed == 0) & (self.positives()[:, self.listed].sum(axis=1) > 0)
        return found

    def met(self, rows: Ints, columns: Ints) -> Bools:
        """Whether a missing answer would be weak evidence, in cells that broadcast together."""
        met: Bools = columns < self.existed[rows]
        if len(self.listed):
            met |= self.has_list[rows] & np.isin(columns, self.listed)
        return met

    def weight_that_met(self, weights: csr_array) -> Floats:
        """From (any, images) weights to (any, tags): their sums over the images that `met` each."""
        ends = np.arange(self.images), np.minimum(self.existed, self.tags)
        ending = csr_array((np.ones(self.images, np.float32), ends), (self.images, self.tags + 1))
        sums: Floats = (weights @ ending).toarray()[:, :0:-1].cumsum(axis=1)[:, ::-1]
        sums[:, self.listed] += (weights @ self.has_list)[:, None]
        return sums

    def of_images(self, rows: Ints) -> Self:
        return type(self)(self.answers[rows], self.existed[rows], self.listed)

    def of_tags(self, columns: Ints) -> Self:
        """The given columns, which must be in ascending order."""
        listed = np.flatnonzero(np.isin(columns, self.listed))
        return type(self)(self.answers[:, columns], np.searchsorted(columns, self.existed), listed)
