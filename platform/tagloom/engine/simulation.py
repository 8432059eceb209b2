"""Replay known labels with a simulated annotator, who never errs, to measure any method."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.arrays import Bools, Floats, top
from tagloom.engine.labels import NO, YES, Answers

# A method at work on one image. From the answers so far, (tags,), it gives either a score for
# every tag, or up to so many unanswered columns, best first.
Score = Callable[[Answers], Floats]
Suggest = Callable[[Answers, int], Sequence[int]]

# The curves of the ITS paper's figure 2.
KNOWN_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8)
RECALLS = np.linspace(0.01, 1, 100)


def highest_first(score: Score) -> Suggest:
    def suggest(known: Answers, count: int) -> list[int]:
        unanswered = np.flatnonzero(known == 0)
        return [int(column) for column in unanswered[top(score(known)[unanswered], count)]]

    return suggest


def interview(suggest: Suggest, truth: Bools) -> list[int]:
    """Answer the top suggestion until every true tag is found; return the columns as asked."""
    known = np.zeros(len(truth), np.int8)
    asked: list[int] = []
    while (truth & (known == 0)).any():
        # Deep in the tail one answer changes little, so take a few at a time.
        offered = list(suggest(known, 1 + len(asked) // 10))
        if not offered:
            break
        if known[offered].any():
            raise ValueError("the method suggested a tag that was already answered")
        known[offered] = np.where(truth[offered], YES, NO)
        asked += offered
    return asked


@dataclass(frozen=True)
class Effort:
    """`found[n]` is the share of all true tags that n answers to each image find."""

    found: Floats

    @classmethod
    def of(cls, interviews: Iterable[Sequence[int]], truth: Bools) -> Self:
        """From one interview for each row of the (images, tags) truth."""
        hits = np.zeros(truth.shape[1] + 1, np.int64)
        for asked, present in zip(interviews, truth, strict=True):
            hits[1 : len(asked) + 1] += present[list(asked)]
        return cls((hits.cumsum() / max(truth.sum(), 1)).astype(np.float32))

    def answers_for(self, share: float) -> float | None:
        """The answers an image at which that share is found, interpolated; None for never."""
        enough = int(np.searchsorted(self.found, np.float32(share)))
        if enough == len(self.found):
            return None
        last_step = slice(max(enough - 1, 0), enough + 1)
        return float(np.interp(share, self.found[last_step], range(len(self.found))[last_step]))


def replay(methods: Iterable[Suggest], truth: Bools) -> Effort:
    """Interview each image, a row of the truth, with the method as set to work on it."""
    pairs = zip(methods, truth, strict=True)
    return Effort.of((interview(suggest, present) for suggest, present in pairs), truth)


def precision_by_recall(
    methods: Iterable[Score], truth: Bools, seed: int, shares: Sequence[float] = KNOWN_SHARES
) -> Floats:
    """The ITS paper's figure 2: (shares, RECALLS) precisions over all images' unknown tags.

    Each tag of each image is known, as a yes or a no, with the share as its probability.
    """
    draws = np.random.default_rng(seed).random(truth.shape)
    is_known = draws < np.reshape(shares, (-1, 1, 1))
    known = (is_known * np.where(truth, YES, NO)).astype(np.int8)
    scores = np.empty(known.shape, np.float32)
    for image, score in zip(range(len(truth)), methods, strict=True):
        scores[:, image] = [score(answers) for answers in known[:, image]]
    return np.array(
        [
            _precisions(each[unknown], truth[unknown])
            for each, unknown in zip(scores, ~is_known, strict=True)
        ],
        np.float32,
    )


def _precisions(scores: Floats, present: Bools) -> Floats:
    """At each of RECALLS. Tied scores are taken together, so their order cannot help."""
    if not present.any():
        return np.zeros(len(RECALLS), np.float32)
    everything, wanted = np.sort(-scores), np.sort(-scores[present])
    thresholds = wanted[np.ceil(RECALLS * len(wanted)).astype(np.int64) - 1]
    hits, offered = (np.searchsorted(each, thresholds, "right") for each in (wanted, everything))
    return (hits / offered).astype(np.float32)
