"""Dawid and Skene's model of a crowd, for votes that are sparse and of four kinds.

An item is one tag on one image. Each voter has a distribution over the kinds of vote where the tag
is present, and another where it is absent. Both are shrunk towards the crowd's, and the crowd's
towards defaults, so that with few votes the result is close to a majority vote.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagloom.engine.arrays import Ints

Doubles = NDArray[np.float64]


class Vote(IntEnum):
    YES = 0
    NO = 1
    PASSED = 2  # it was shown, and left unanswered
    UNSEEN = 3  # it was never shown, and not searched for


# The log likelihood ratio of each vote from an unknown person. Silence counts for less than a no,
# but two silences outweigh one yes.
DEFAULT_WEIGHTS = np.array([1.8, -1.8, -1.5, -1.2])

# What the priors are worth, in votes on each side.
CROWD_PRIOR = 200.0
VOTER_PRIOR = 2.0
ALIKE_PRIOR = 50.0  # in its place, until the votes show that people differ
DEVIATIONS = 3.0  # that show it
ITERATIONS = 60
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Votes:
    """Parallel arrays. Items and voters are numbered from zero."""

    items: Ints
    voters: Ints
    kinds: Ints

    def table(self) -> Any:
        """Sparse (items, voters × kinds): 1 for each vote."""
        from scipy.sparse import csr_array  # the web process needs only the defaults

        shape = self.items.max(initial=-1) + 1, (self.voters.max(initial=-1) + 1) * len(Vote)
        columns = self.voters.astype(np.int32) * len(Vote) + self.kinds.astype(np.int32)
        return csr_array((np.ones(len(columns)), (self.items.astype(np.int32), columns)), shape)


@dataclass(frozen=True)
class Crowd:
    present: Doubles  # (voters, Vote): P(vote | the tag is present)
    absent: Doubles
    newcomer: Doubles  # (Vote,): the weights of someone with no record
    prior: float  # log odds that an item is present
    probabilities: Doubles  # (items,)

    @property
    def weights(self) -> Doubles:
        """(voters, Vote): what each vote adds to the log odds."""
        return np.log(self.present / self.absent)

    @property
    def sensitivity(self) -> Doubles:
        """How often each voter says yes to a tag that is present."""
        return self.present[:, Vote.YES]

    @property
    def specificity(self) -> Doubles:
        """How often they do not say yes to one that is absent, among the tags in question."""
        return 1 - self.absent[:, Vote.YES]


def estimate(votes: Votes, known: Doubles | None = None) -> Crowd:
    """Expectation-maximisation. `known` has 1 or 0 for an item whose truth is given, else NaN."""
    table = votes.table()
    by_voter = table.T
    cast = (by_voter @ np.ones(table.shape[0])).reshape(-1, len(Vote))
    # The defaults leave each kind of vote as common as it is here.
    usage = _shares(cast.sum(axis=0) + 1e-3)
    voter_prior = VOTER_PRIOR if _people_differ(votes, known) else ALIKE_PRIOR

    def anchored(log_odds: Doubles) -> Doubles:
        return _expit(log_odds) if known is None else np.where(known >= 0, known, _expit(log_odds))

    probabilities = anchored(table @ np.tile(DEFAULT_WEIGHTS, len(cast)))
    for _ in range(ITERATIONS):
        where_present = (by_voter @ probabilities).reshape(cast.shape)
        counts = where_present, np.maximum(cast - where_present, 0)
        share = (probabilities.sum() + CROWD_PRIOR / 2) / (len(probabilities) + CROWD_PRIOR)
        prior = float(np.log(share / (1 - share)))
        # Priors are split as the items are, or a kind of vote that someone has never cast would
        # speak for the rarer side, whatever it says.
        crowd = [
            _shares(own.sum(axis=0) + 2 * CROWD_PRIOR * usage * _expit(log_odds))
            for own, log_odds in zip(
                counts, np.outer((1, -1), prior + DEFAULT_WEIGHTS), strict=True
            )
        ]
        present, absent = (
            _shares(own + 2 * voter_prior * part * usual)
            for own, part, usual in zip(counts, (share, 1 - share), crowd, strict=True)
        )
        before = probabilities
        probabilities = anchored(prior + table @ np.log(present / absent).ravel())
        if np.abs(probabilities - before).sum() <= TOLERANCE * len(before):
            break
    return Crowd(present, absent, np.log(crowd[0] / crowd[1]), prior, probabilities)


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
