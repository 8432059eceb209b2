"""What is known about each image and tag, in the form that every method trains on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagloom.engine.arrays import Ints

YES, NO = 1, -1

# YES, NO, or 0 where there is no answer.
Answers = NDArray[np.int8]


@dataclass(frozen=True)
class Labels:
    """Sparse answers, (images, tags), with the tags in order of creation.

    The first `existed[i]` tags existed when image i was finished. Those of them that it has no
    answer for are weak evidence of absence. Its other unanswered tags are unobserved.
    """

    answers: csr_array
    existed: Ints

    @classmethod
    def finished(cls, answers: Answers | csr_array) -> Self:
        """Labels of images that were all finished with the whole vocabulary in place."""
        images, tags = answers.shape
        return cls(csr_array(answers, dtype=np.int8), np.full(images, tags))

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

    def of_images(self, rows: Ints) -> Self:
        return type(self)(self.answers[rows], self.existed[rows])

    def of_tags(self, columns: Ints) -> Self:
        """The given columns, which must be in ascending order."""
        return type(self)(self.answers[:, columns], np.searchsorted(columns, self.existed))
