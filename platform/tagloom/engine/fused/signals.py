"""Everything that speaks for or against each tag on an image, before any answer is given.

Each signal is about one in size, and zero where its source is missing. Many are lifts: how far
some source moves the tag's log odds from those of its frequency.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, auto

import numpy as np
from numpy.typing import ArrayLike

from tagloom.engine.arrays import Floats, Ints, logit
from tagloom.engine.fused import lookalikes
from tagloom.engine.fused.ballots import Ballots
from tagloom.engine.fused.inputs import OFFSETS
from tagloom.engine.fused.lookalikes import Lookalikes
from tagloom.engine.fused.memory import Memory
from tagloom.engine.fused.names import Names
from tagloom.engine.tagprop.spaces import about


class Signal(IntEnum):
    CONSTANT = 0
    FREQUENCY = auto()  # log odds
    NOVELTY = auto()  # 1 for a tag never used, falling with each use
    EXPERIENCE = auto()  # grows with the images that have seen the tag
    KIN_IN_USE = auto()  # how like the tag's name the names in use are

    HAS_NAME = auto()  # both the picture and the tag's name are embedded
    NAME = auto()  # their cosine
    NAME_LEAD = auto()  # the same, against the other tags on this image
    NAME_SHARE = auto()  # a softmax over the tags
    NAME_ECHO = auto()  # how like the best-fitting names it is: "lion" fits a tiger too
    NAME_USUAL = auto()  # the cosine to the project's average picture
    NAME_SURPRISE = auto()  # the part that the lookalikes do not account for

    FAMILIARITY = auto()  # how much of the picture the lookalikes account for
    NEAREST = auto()  # cosine to the nearest of them
    BROAD_VOTE = auto()
    SHARP_VOTE = auto()
    REGRESSION = auto()
    REGRESSION_LIFT = auto()

    ADJACENT_VOTE = auto()  # three reaches in the gallery
    CLOSE_VOTE = auto()
    WIDE_VOTE = auto()
    ADJACENT_TURNOUT = auto()  # how much is labelled within each reach
    CLOSE_TURNOUT = auto()
    WIDE_TURNOUT = auto()


PICTURE = slice(Signal.HAS_NAME, Signal.ADJACENT_VOTE)
GALLERY = slice(Signal.ADJACENT_VOTE, Signal.ADJACENT_TURNOUT)

# SigLIP's cosines between one picture and unrelated names have about this standard deviation.
NAME_SPREAD = 0.025
# Until a project shows otherwise, an image is taken to have this many tags.
TAGS_PER_IMAGE = 3
LIKELIEST_UNSEEN = 0.25  # in a short vocabulary, that alone must not make a tag a good guess
# Tags come in bursts, so one that is unused so far may well be in the next gallery.
PRIOR_USES = 2.0
BROAD, SHARP = 8.0, 24.0
# An unanswered tag on a finished image counts once against the tag, and a no this much more.
REFUSAL = 0.25
# A gallery neighbour's weight halves every 1, 4 or 32 positions. The image itself has none.
GALLERY_WEIGHTS = [
    (0.5 ** ((np.abs(OFFSETS) - 1) / half) * (OFFSETS != 0)).astype(np.float32)
    for half in (1, 4, 32)
]

Named = Iterator[tuple[Signal, ArrayLike]]


@dataclass(frozen=True)
class Evidence:
    signals: Floats  # (Signal, images, tags)
    lookalikes: Lookalikes
    gallery: Ballots
    counts: Floats  # (images, tags): uses of each tag


def gather(
    vectors: Floats,
    gallery: Ballots,
    names: Names,
    centre: Floats,
    memories: list[tuple[Memory, Ints]],
) -> Evidence:
    """The signals of some images. With each memory come the (images, any) rows to leave out."""
    images, tags = len(vectors), len(names)
    counts, seen = np.zeros((2, images, tags), np.float32)
    for memory, left_out in memories:
        (all_counts, all_seen), unwanted = memory.tally(tags), memory.ballots(left_out, tags)
        counts += all_counts - unwanted.yes()
        seen += all_seen - unwanted.seen()
    frequency = _frequency(counts, seen)

    queries = about(vectors, centre)
    alike = lookalikes.find(queries, memories, tags)
    gallery = replace(gallery, listed=alike.ballots.listed)
    weights, accounted = alike.regression()
    explained = (weights[:, None] @ alike.vectors)[:, 0]
    # Lookalikes say nothing of a tag that was created after they were finished.
    coverage = alike.ballots.seen(alike.shares(BROAD))

    signals = np.empty((len(Signal), images, tags), np.float32)
    signals[Signal.CONSTANT] = 1
    signals[Signal.FREQUENCY] = logit(frequency)
    signals[Signal.NOVELTY] = 1 / (1 + counts)
    signals[Signal.EXPERIENCE] = np.log1p(seen) / 4
    signals[Signal.FAMILIARITY] = coverage * accounted.sum(axis=1, keepdims=True)
    signals[Signal.NEAREST] = coverage * alike.similarities.max(axis=1, keepdims=True, initial=0)
    for signal, values in (
        *_from_names(names, np.stack([vectors, queries, explained]), centre, coverage, counts),
        *_from_lookalikes(alike, weights, frequency),
        *_from_gallery(gallery, frequency, seen),
    ):
        signals[signal] = values
    return Evidence(signals, alike, gallery, counts)


def _frequency(counts: Floats, seen: Floats) -> Floats:
    """Each tag's share of the images that saw it, shrunk towards the average tag's."""
    if not (tags := counts.shape[1]):
        return counts
    # Each tag has one say in that, or a single much-swept one would stand for them all.
    shares = (counts + min(TAGS_PER_IMAGE / tags, LIKELIEST_UNSEEN)) / (seen + 1)
    average = np.minimum(shares.mean(axis=1, keepdims=True), 0.5)
    frequency: Floats = (counts + PRIOR_USES) / (seen + PRIOR_USES / average)
    return frequency


def _from_names(
    names: Names, pictures: Floats, centre: Floats, coverage: Floats, counts: Floats
) -> Named:
    """`pictures` holds the vectors as given, as centred, and as the lookalikes explain them."""
    products = names.cosines(np.vstack([*pictures, centre])) / NAME_SPREAD
    (cosines, whole, explained), usual = np.split(products[:-1], 3), products[-1]
    named = cosines != 0
    odds = np.exp(np.minimum(2 * cosines, 50)) * named
    shares = odds / (odds.sum(axis=1, keepdims=True) + 1)
    in_use = np.minimum(counts, 1)
    in_use /= in_use.sum(axis=1, keepdims=True) + 10
    to_best, to_used = np.split(names.kinship(np.vstack([shares, in_use])), 2)
    yield Signal.KIN_IN_USE, 10 * to_used
    yield Signal.HAS_NAME, named
    yield Signal.NAME, cosines
    yield Signal.NAME_LEAD, names.from_mean(cosines, pictures[0] / NAME_SPREAD) / 2
    yield Signal.NAME_SHARE, 3 * np.sqrt(shares)
    yield Signal.NAME_ECHO, 4 * np.maximum(to_best, 0)
    yield Signal.NAME_USUAL, usual * named
    yield Signal.NAME_SURPRISE, whole - coverage * explained


def _from_lookalikes(alike: Lookalikes, weights: Floats, frequency: Floats) -> Named:
    ballots = alike.ballots
    yield Signal.BROAD_VOTE, _vote(ballots, 20 * alike.shares(BROAD), frequency)[0]
    yield Signal.SHARP_VOTE, _vote(ballots, 4 * alike.shares(SHARP), frequency)[0]
    excess = ballots.yes(weights) - REFUSAL * ballots.no(weights)
    excess -= frequency * ballots.seen(weights)
    yield Signal.REGRESSION, 4 * excess
    yield Signal.REGRESSION_LIFT, _lift(np.clip(frequency + excess, 0, 1), frequency)


def _from_gallery(ballots: Ballots, frequency: Floats, seen: Floats) -> Named:
    for reach, weights in enumerate(GALLERY_WEIGHTS):
        lift, turnout = _vote(ballots, weights, frequency, seen)
        yield Signal(Signal.ADJACENT_VOTE + reach), lift
        yield Signal(Signal.ADJACENT_TURNOUT + reach), np.log1p(turnout) / 2


def _vote(
    ballots: Ballots, weights: Floats, frequency: Floats, seen: Floats | float = np.inf
) -> tuple[Floats, Floats]:
    """The lift of a weighted vote in which the frequency has one vote too, and the turnout.

    No more voters can have passed over a new tag than there are images that have `seen` it.
    """
    yes = ballots.yes(weights)
    turnout = np.minimum(ballots.seen(weights), yes + seen) + REFUSAL * ballots.no(weights)
    return _lift((yes + frequency) / (turnout + 1), frequency), turnout


def _lift(share: Floats, frequency: Floats) -> Floats:
    # The margin keeps one stray vote for a very rare tag from counting without bound.
    margin = 0.01
    ratio = (share + margin) * (1 + margin - frequency)
    ratio /= (1 + margin - share) * (frequency + margin)
    lift: Floats = np.log(ratio)
    return lift
