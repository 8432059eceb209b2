"""Krippendorff's alpha for yes against anything else: 1 − observed / expected disagreement."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tagloom.engine.arrays import Bools, Ints
from tagloom.engine.consensus import Doubles


@dataclass(frozen=True)
class Agreement:
    """Alpha is NaN where it is undefined: with no pairs of votes, or no variation."""

    overall: float
    of_tags: Doubles
    of_voters: Doubles  # their own disagreements with others, against chance in the whole project


def agreement(
    items: Ints, voters: Ints, yes: Bools, tag_of_item: Ints, tag_chances: Ints, voter_chances: Ints
) -> Agreement:
    """The first three are one value for each vote on an item that anyone has said yes to.

    Most items get no yes and are not listed. The chances say how many votes each tag and each
    voter has in all, counting only items with at least two.
    """
    votes = np.bincount(items, minlength=len(tag_of_item))[items]
    yeses = np.bincount(items, yes, len(tag_of_item))[items]
    paired = votes > 1
    # The share of the item's other votes that differ from each vote.
    differing = np.where(yes, votes - yeses, yeses) / np.maximum(votes - 1, 1)
    tags, tag_count = tag_of_item[items], len(tag_chances)
    observed = np.bincount(tags, differing, tag_count)
    said_yes = np.bincount(tags, yes & paired, tag_count)

    def expected(yes_count: Any, chances: Any) -> Doubles:
        return np.asarray(2 * yes_count * (chances - yes_count) / (chances - 1))

    with np.errstate(divide="ignore", invalid="ignore"):
        by_chance = expected(said_yes.sum(), tag_chances.sum())
        own = np.bincount(voters, differing, len(voter_chances)) / voter_chances
        return Agreement(
            float(1 - observed.sum() / by_chance),
            1 - observed / expected(said_yes, tag_chances),
            1 - own / (by_chance / tag_chances.sum()),
        )
