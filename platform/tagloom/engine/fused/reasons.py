"""Why a tag is offered."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.fused.ballots import Ballots
from tagloom.engine.fused.inputs import OFFSETS

# A source must raise the log odds by this much to be named.
NOTABLE = 0.5
NOTABLE_NEARBY = 0.1  # less, since an annotator can check this reason at a glance


class Because(StrEnum):
    COMMON = "common"
    PICTURE = "picture"
    GOES_WITH = "goes_with"
    NEARBY = "nearby"


class Reason(NamedTuple):
    because: Because
    column: int | None = None  # for GOES_WITH: the tag that was answered yes
    offset: int | None = None  # for NEARBY: the closest image with the tag; negative is earlier


@dataclass(frozen=True)
class Grounds:
    """What one image's prior rests on."""

    from_picture: Floats  # (tags,), added to the log odds
    from_gallery: Floats
    lookalike_ids: Ints  # (seats,), nearest first
    lookalike_shares: Floats
    lookalikes: Ballots
    gallery: Ballots

    def reason(self, column: int) -> Reason:
        """The source that did most for a tag before any answer."""
        picture, gallery = self.from_picture[column], self.from_gallery[column]
        if gallery > max(picture, NOTABLE_NEARBY):
            offsets = OFFSETS[self.gallery.seats_for(column)].tolist()
            if others := [(abs(offset), offset) for offset in offsets if offset]:
                return Reason(Because.NEARBY, offset=min(others)[1])
        return Reason(Because.PICTURE if picture > NOTABLE else Because.COMMON)

    def carriers(self, column: int) -> list[tuple[int, float]]:
        """The lookalikes that have the tag, nearest first: image ids and shares of the vote."""
        seats = np.sort(self.lookalikes.seats_for(column))
        ids, shares = self.lookalike_ids[seats].tolist(), self.lookalike_shares[seats].tolist()
        return list(zip(ids, shares, strict=True))
