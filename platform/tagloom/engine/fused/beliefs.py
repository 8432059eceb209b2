"""One image's prior, and what it becomes as answers arrive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tagloom.engine.arrays import Floats, sigmoid
from tagloom.engine.fused.coupling import Coupling
from tagloom.engine.fused.likeness import Likeness
from tagloom.engine.fused.reasons import NOTABLE, Because, Grounds, Reason
from tagloom.engine.labels import YES, Answers
from tagloom.engine.preannotations import RarityBoost


@dataclass(frozen=True)
class Prior:
    logits: Floats  # (tags,)
    rarity: Floats
    grounds: Grounds
    coupling: Coupling
    boost: RarityBoost
    # A person asks again after each answer, and these stay as they are.
    _reasons: dict[int, Reason] = field(default_factory=dict)
    _shifts_by_yes: dict[int, Floats] = field(default_factory=dict)

    @cached_property
    def probabilities(self) -> Floats:
        return sigmoid(self.logits)

    def given(self, known: Answers) -> Floats:
        """Each tag's probability after the answers, (tags,); exactly 1 or 0 if it is answered."""
        if not known.any():
            return self.probabilities
        shifts = self._shifts(self._surprises(known))
        return np.where(known == 0, sigmoid(self.logits + shifts), known == YES)

    def scores(self, probabilities: Floats) -> Floats:
        """The order of pre-annotations, which favours rare tags."""
        return self.boost.scores(probabilities, self.rarity)

    def reasons(self, known: Answers, columns: Sequence[int]) -> list[Reason]:
        """Why each of the offered columns is offered. A yes that raised it comes first."""
        for column in set(columns) - self._reasons.keys():
            self._reasons[column] = self.grounds.reason(column)
        reasons = [self._reasons[column] for column in columns]
        if columns and (yeses := (known == YES).nonzero()[0].tolist()):
            shifts = np.array([self._after_yes(yes) for yes in yeses]).take(columns, axis=1)
            partners = shifts.argmax(axis=0).tolist()
            goes_with = [Reason(Because.GOES_WITH, column=yes) for yes in yeses]
            for place in (shifts.max(axis=0) > NOTABLE).nonzero()[0].tolist():
                reasons[place] = goes_with[partners[place]]
        return reasons

    def _after_yes(self, column: int) -> Floats:
        """The shifts if this were the only answer."""
        if column not in self._shifts_by_yes:
            surprises = np.zeros_like(self.logits)
            surprises[column] = 1 - self.probabilities[column]
            self._shifts_by_yes[column] = self._shifts(surprises)
        return self._shifts_by_yes[column]

    def _shifts(self, surprises: Floats) -> Floats:
        return self.coupling.shifts(surprises) + self._likeness.shifts(surprises)

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness.of(self.grounds.lookalikes, self.grounds.lookalike_shares)

    def _surprises(self, known: Answers) -> Floats:
        surprises: Floats = ((known == YES) - self.probabilities) * (known != 0)
        return surprises
