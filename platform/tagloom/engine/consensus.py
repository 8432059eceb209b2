"""Dawid and Skene's model of a crowd, for votes that are sparse and of five kinds.

An item is one tag on one image. Each voter has a distribution over the kinds of vote where the tag
is present, and another where it is absent. Both are shrunk towards the crowd's, and the crowd's
towards defaults, so that with few votes the result is close to a majority vote.

A model's log odds for an item set its prior, as far as the votes bear the model out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagloom.engine.arrays import Ints

Doubles = NDArray[np.float64]


class Vote(IntEnum):
    YES = 0
    NO = 1
    PASSED = 2  # it was shown, and left unanswered
    UNSEEN = 3  # it was never shown, and not searched for
    TYPED = 4  # a yes, though it was never shown


YESES = [Vote.YES, Vote.TYPED]


# The log likelihood ratio of each vote from an unknown person. Silence counts for less than a no,
# but two silences outweigh one yes.
DEFAULT_WEIGHTS = np.array([1.8, -1.8, -1.5, -1.2, 1.8])

# With adaptive overlap. One person alone cannot show that a tag was missed.
FEWEST_OPINIONS = 2

# What the priors are worth, in votes on each side.
CROWD_PRIOR = 200.0
VOTER_PRIOR = 2.0
ALIKE_PRIOR = 50.0  # in its place, until the votes show that people differ
DEVIATIONS = 3.0  # that show it
ITERATIONS = 60
TOLERANCE = 1e-4

# A model's log odds are cut off at about two good votes, so that people can always overrule it.
BOLDEST = 4.0
CALIBRATION_PRIOR = 2.0  # the precision of the belief that the model adds nothing


class Prior(NamedTuple):
    """An item's log odds before any vote."""

    usual: float = 0  # where the model has said nothing
    offset: float = 0
    trust: float = 0  # at most 1: a model is never taken to be surer than it says

    def given(self, odds: float | None) -> float:
        if odds is None:
            return self.usual
        return self.offset + self.trust * min(max(odds, -BOLDEST), BOLDEST)


@dataclass(frozen=True)
class Votes:
    """Parallel arrays. Items and voters are numbered from zero."""

    items: Ints
    voters: Ints
    kinds: Ints
    least_voters: int = 0  # for when the last ones may have cast no vote

    def table(self) -> Any:
        """Sparse (items, voters × kinds): 1 for each vote."""
        from scipy.sparse import csr_array  # the web process needs only the defaults

        voters = max(self.voters.max(initial=-1) + 1, self.least_voters)
        shape = self.items.max(initial=-1) + 1, voters * len(Vote)
        columns = self.voters.astype(np.int32) * len(Vote) + self.kinds.astype(np.int32)
        return csr_array((np.ones(len(columns)), (self.items.astype(np.int32), columns)), shape)


@dataclass(frozen=True)
class Crowd:
    present: Doubles  # (voters, Vote): P(vote | the tag is present)
    absent: Doubles
    newcomer: Doubles  # (Vote,): the weights of someone with no record
    prior: Prior
    probabilities: Doubles  # (items,)
    on_absent: Doubles  # (voters, Vote): the votes cast on items that are judged absent

    @property
    def weights(self) -> Doubles:
        """(voters, Vote): what each vote adds to the log odds."""
        return _weights(self.present, self.absent)

    @property
    def sensitivity(self) -> Doubles:
        """How often each voter says yes to a tag that is present."""
        return np.asarray(self.present[:, YESES].sum(axis=1))

    @property
    def specificity(self) -> Doubles:
        """How often they do not say yes to one that is absent, among the tags in question.

        This is counted, and NaN where there is nothing to count. Where people only type, few absent
        tags come into question, and the estimate would be its prior.
        """
        with np.errstate(invalid="ignore"):
            return np.asarray(1 - _shares(self.on_absent)[:, YESES].sum(axis=1))


def estimate(votes: Votes, known: Doubles | None = None, odds: Doubles | None = None) -> Crowd:
    """Expectation-maximisation.

    For each item, `known` has its truth as 1 or 0, and `odds` a model's log odds. NaN is for none.
    """
    table = votes.table()
    by_voter = table.T
    cast = (by_voter @ np.ones(table.shape[0])).reshape(-1, len(Vote))
    voter_prior = VOTER_PRIOR if _people_differ(votes, known) else ALIKE_PRIOR
    # A newcomer is like the usual person, not like the usual vote, which a busy spammer has cast.
    totals = cast.sum(axis=1)
    say = 1 / (totals + 2 * voter_prior)
    say *= totals.sum() / (say @ totals)
    # The defaults leave each kind of vote as common as it is here.
    usage = _shares(say @ cast + 1e-3)
    # At least one vote's worth of each kind in use, or a rare one's weight would be wild.
    strength = np.maximum(2 * voter_prior, 1 / (usage + 1e-3))
    odds = np.empty(0) if odds is None else odds.clip(-BOLDEST, BOLDEST)
    guessed, prior = np.flatnonzero(np.isfinite(odds)), Prior()

    def anchored(log_odds: Doubles) -> Doubles:
        return _expit(log_odds) if known is None else np.where(known >= 0, known, _expit(log_odds))

    probabilities = anchored(table @ np.tile(DEFAULT_WEIGHTS, len(cast)))
    for _ in range(ITERATIONS):
        where_present = (by_voter @ probabilities).reshape(cast.shape)
        counts = where_present, np.maximum(cast - where_present, 0)
        share = (probabilities.sum() + CROWD_PRIOR / 2) / (len(probabilities) + CROWD_PRIOR)
        usual = float(np.log(share / (1 - share)))
        # Priors are split as the items are, or a kind of vote that someone has never cast would
        # speak for the rarer side, whatever it says.
        crowd = [
            _shares(say @ own + 2 * CROWD_PRIOR * usage * _expit(log_odds))
            for own, log_odds in zip(
                counts, np.outer((1, -1), usual + DEFAULT_WEIGHTS), strict=True
            )
        ]
        present, absent = (
            _shares(own + strength * part * common)
            for own, part, common in zip(counts, (share, 1 - share), crowd, strict=True)
        )
        prior = _calibrated(prior._replace(usual=usual), odds[guessed], probabilities[guessed])
        log_odds = usual + table @ _weights(present, absent).ravel()
        log_odds[guessed] += prior.offset - usual + prior.trust * odds[guessed]
        before, probabilities = probabilities, anchored(log_odds)
        if np.abs(probabilities - before).sum() <= TOLERANCE * len(before):
            break
    on_absent = (by_voter @ (probabilities < 0.5)).reshape(cast.shape)
    return Crowd(present, absent, _weights(*crowd), prior, probabilities, on_absent)


def _weights(present: Doubles, absent: Doubles) -> Doubles:
    """Log likelihood ratios, along the last axis.

    A tag that nobody saw is an item only if someone typed it, so UNSEEN is mostly found beside
    present tags. It is therefore compared with TYPED alone, and never speaks for a tag.
    """
    ratios = present / absent
    unshown = [each[..., [Vote.UNSEEN, Vote.TYPED]].sum(axis=-1) for each in (present, absent)]
    ratios[..., Vote.UNSEEN] = np.minimum(ratios[..., Vote.UNSEEN] * unshown[1] / unshown[0], 1)
    return np.asarray(np.log(ratios))


def _calibrated(prior: Prior, odds: Doubles, probabilities: Doubles) -> Prior:
    """One step of a logistic regression of the items' probabilities on the model's log odds.

    It takes the greatest curvature that the loss can have, so that no step overshoots.
    """
    mean = odds.sum() / max(len(odds), 1)
    centred, middle, trust = odds - mean, prior.offset + prior.trust * mean, prior.trust
    errors, pull = probabilities - _expit(middle + trust * centred), CALIBRATION_PRIOR
    middle += (errors.sum() - pull * (middle - prior.usual)) / (len(odds) / 4 + pull)
    trust += (centred @ errors - pull * trust) / (centred @ centred / 4 + pull)
    trust = min(max(float(trust), 0), 1)
    return Prior(prior.usual, float(middle - trust * mean), trust)


def expected_f1(kept: Sequence[float], dropped: Sequence[float]) -> float:
    """Of an image's tags, given the chance that each kept and each dropped one is present.

    For a single tag, this is the chance that it is rightly kept or dropped.
    """
    of_hits, of_misses = (
        reduce(np.convolve, ([1 - chance, chance] for chance in chances), np.ones(1))
        for chances in (kept, dropped)
    )
    hits, misses = np.ogrid[: len(of_hits), : len(of_misses)]
    sizes = len(kept) + hits + misses
    return float(of_hits @ np.where(sizes, 2 * hits / np.maximum(sizes, 1), 1) @ of_misses)


def _people_differ(votes: Votes, known: Doubles | None) -> bool:
    """A score test of whether people vary in leaning to yes, or in following their peers.

    Where they do not, weights fitted to each would be noise, and do worse than a majority.
    """
    own = DEFAULT_WEIGHTS[votes.kinds]
    peers = _expit(np.bincount(votes.items, own)[votes.items] - own)
    if known is not None:
        peers = np.where(known[votes.items] >= 0, known[votes.items], peers)
    own, peers = own - own.mean(), peers - peers.mean()
    leaning = own - peers * (own @ peers) / max(peers @ peers, 1e-9)
    for scores in (leaning, leaning * peers):
        squares = scores * scores
        sums, seconds, fourths = (
            np.bincount(votes.voters, each) for each in (scores, squares, squares * squares)
        )
        # Products of two scores of one person have a mean of zero if all people are alike.
        variance = 2 * max(seconds @ seconds - fourths.sum(), 1e-9)
        if sums @ sums - seconds.sum() > DEVIATIONS * np.sqrt(variance):
            return True
    return False


def _shares(counts: Doubles) -> Doubles:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _expit(log_odds: Doubles) -> Doubles:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
