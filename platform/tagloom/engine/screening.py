"""Tell whether someone's answers depend on the picture at all."""

import math
from dataclasses import dataclass
from enum import StrEnum

# Someone who looks has a Youden's J well above this. One who does not has 0, whatever their habit.
LOOKING = 0.4
DEVIATIONS = 1.65
FEWEST_IMAGES = 3
RECENT = 40  # submissions of each kind, so that a good start does not excuse a bad end
SURE = 0.9  # the confidence from which peers stand in for the truth
FEWEST_PEERS = 2  # of two people who disagree, either may be the one at fault


class Habit(StrEnum):
    ACCEPTS = "accepts everything"
    REFUSES = "refuses everything"
    RANDOM = "answers at random"


@dataclass
class Record:
    """Someone's answers to tags whose truth is known."""

    images: int = 0
    hits: int = 0
    misses: int = 0
    false_alarms: int = 0
    rejections: int = 0

    def add(self, *, said_yes: bool, present: bool) -> None:
        self.hits += said_yes and present
        self.misses += present and not said_yes
        self.false_alarms += said_yes and not present
        self.rejections += not (said_yes or present)

    @property
    def f1(self) -> float:
        wrong = self.misses + self.false_alarms
        return 2 * self.hits / (2 * self.hits + wrong) if self.hits or wrong else 1.0

    def habit(self) -> Habit | None:
        """None unless J = sensitivity + specificity − 1 is surely too low for someone who looks."""
        if self.images < FEWEST_IMAGES or self._youden(DEVIATIONS) >= LOOKING:
            return None
        yeses = self.hits + self.false_alarms
        share = yeses / (yeses + self.misses + self.rejections)
        return Habit.ACCEPTS if share > 0.75 else Habit.REFUSES if share < 0.1 else Habit.RANDOM

    def is_proven(self) -> bool:
        """Whether J is surely that of someone who looks."""
        return self.images >= FEWEST_IMAGES and self._youden(-DEVIATIONS) >= LOOKING

    def _youden(self, deviations: float) -> float:
        sensitivity, first = _rate(self.hits, self.misses)
        specificity, second = _rate(self.rejections, self.false_alarms)
        return sensitivity + specificity - 1 + deviations * math.sqrt(first + second)


def _rate(right: int, wrong: int) -> tuple[float, float]:
    """The mean and variance of the posterior, from a uniform prior."""
    mean = (right + 1) / (right + wrong + 2)
    return mean, mean * (1 - mean) / (right + wrong + 3)
