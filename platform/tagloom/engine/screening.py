"""Tell whether someone's answers depend on the picture at all."""

import math
from dataclasses import dataclass
from enum import StrEnum

# Someone who looks has a Youden's J well above this. One who does not has 0, whatever their habit.
LOOKING = 0.4
DEVIATIONS = 1.65
FEWEST_IMAGES = 3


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
        sensitivity, first = _rate(self.hits, self.misses)
        specificity, second = _rate(self.rejections, self.false_alarms)
        most = sensitivity + specificity - 1 + DEVIATIONS * math.sqrt(first + second)
        if self.images < FEWEST_IMAGES or most >= LOOKING:
            return None
        yeses = self.hits + self.false_alarms
        share = yeses / (yeses + self.misses + self.rejections)
        return Habit.ACCEPTS if share > 0.75 else Habit.REFUSES if share < 0.1 else Habit.RANDOM


def _rate(right: int, wrong: int) -> tuple[float, float]:
    """The mean and variance of the posterior, from a uniform prior."""
    mean = (right + 1) / (right + wrong + 2)
    return mean, mean * (1 - mean) / (right + wrong + 3)
