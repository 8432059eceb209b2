"""The table that a pre-annotation method produces, and the order of the tags in it."""

from dataclasses import dataclass, fields
from itertools import product
from statistics import fmean
from typing import Self

import numpy as np

from tagloom.engine.arrays import Bools, Floats, Ints, top
from tagloom.engine.metrics import five_tag_scores

STRENGTHS = (0.2, 0.4, 0.6, 0.8, 1.0)
DOUBTS = (0.02, 0.06, 0.2)
IMAGES_PER_TRIAL = 500
CANDIDATES = 20
F1_NOISE = 0.004


@dataclass(frozen=True)
class Preannotations:
    """One row for each image.

    `tags`, `probabilities` and `scores` are (images, kept): tag columns, best score first. A
    probability of zero means that nothing speaks for the tag, and that it should not be offered.
    `neighbours` and `neighbour_weights` are (images, a few): the rows of the labelled images that
    counted most, and their shares of the vote. A weight of zero marks an empty place.
    """

    tags: Ints
    probabilities: Floats
    scores: Floats
    neighbours: Ints
    neighbour_weights: Floats

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


@dataclass(frozen=True)
class RarityBoost:
    """score = p · rarity ^ (strength · p / (p + doubt)), with rarity ≥ 1.

    Ordered by probability alone, the commonest tags take every first place. The boost fades below
    a probability of `doubt`, so being rare is never enough to be offered.
    """

    strength: float = 0.0
    doubt: float = 1.0

    def scores(self, probabilities: Floats, rarity: Floats) -> Floats:
        exponent = self.strength * probabilities / (probabilities + self.doubt)
        result: Floats = probabilities * np.exp(exponent * np.log(rarity))
        return result

    @classmethod
    def choose(cls, probabilities: Floats, rarity: Floats, truth: Bools) -> Self:
        """The best boost for shuffled, held-out (images, tags) predictions.

        Five-tag F1 is nearly flat around its peak, so recall decides among those close to it.
        """
        candidates = top(probabilities, CANDIDATES)
        likely, rare = np.take_along_axis(probabilities, candidates, axis=1), rarity[candidates]
        # Five-tag F1 depends on the number of images, so it is always taken on about as many.
        trials = np.array_split(np.arange(len(truth)), max(1, len(truth) // IMAGES_PER_TRIAL))

        def measure(boost: RarityBoost) -> tuple[float, float]:
            ranked = np.take_along_axis(candidates, top(boost.scores(likely, rare), 5), axis=1)
            scores = [five_tag_scores(ranked[rows], truth[rows]) for rows in trials]
            return fmean(each.f1 for each in scores), fmean(each.recall for each in scores)

        boosts = [cls(), *(cls(*pair) for pair in product(STRENGTHS, DOUBTS))]
        f1, recall = np.transpose([measure(boost) for boost in boosts])
        return boosts[int(np.argmax(recall * (f1 >= f1.max() - F1_NOISE)))]


def rarity(counts: Ints) -> Floats:
    """How many times more often than each tag the commonest one is used."""
    return np.asarray(counts.max(initial=1) / np.maximum(counts, 1), np.float32)
