"""What the fused method is given. A vector of zeros is one that is not computed yet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagloom.engine.arrays import Floats, Ints, look_up
from tagloom.engine.fused.ballots import Ballots
from tagloom.engine.labels import Answers, Labels

# How many gallery positions to either side of an image are consulted.
WINDOW = 50
OFFSETS = np.arange(-WINDOW, WINDOW + 1)


@dataclass(frozen=True)
class Images:
    ids: Ints
    vectors: Floats  # (images, dimensions), unit rows
    galleries: Ints
    positions: Ints  # within the gallery, counting unlabelled images too


@dataclass(frozen=True)
class Corpus:
    """The labelled images of a project."""

    images: Images
    labels: Labels
    names: Floats  # (tags, dimensions), unit rows

    def around(self, galleries: Ints, positions: Ints) -> Ints:
        """(places, OFFSETS): the rows of the labelled images around each place, or NOBODY."""
        return look_up(*self._places, _place(galleries, positions)[:, None] + OFFSETS)

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        places = _place(self.images.galleries, self.images.positions)
        return places, np.argsort(places)


@dataclass(frozen=True)
class Nearby:
    """The answers around one image in its gallery. Offsets beyond WINDOW are ignored."""

    offsets: Ints  # one for each answer; negative is earlier
    columns: Ints
    answers: Answers
    finished: Ints  # the offsets of the finished images

    def ballots(self, tags: int) -> Ballots:
        existed = np.zeros((1, len(OFFSETS)), np.int64)
        existed[0, self.finished[np.abs(self.finished) <= WINDOW] + WINDOW] = tags
        kept = np.abs(self.offsets) <= WINDOW
        seats = self.offsets[kept] + WINDOW
        return Ballots(existed, seats, self.columns[kept], self.answers[kept], tags)


def _place(galleries: Ints, positions: Ints) -> Ints:
    return (galleries.astype(np.int64) << 32) + positions
