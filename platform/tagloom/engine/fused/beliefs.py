"""One image's prior, and what it becomes as answers arrive."""

from collections.abc import Sequence
from dataclasses import dataclass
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

    @cached_property
    def probabilities(self) -> Floats:
        return sigmoid(self.logits)

    def given(self, known: Answers) -> Floats:
        """Each tag's probability after the answers, (tags,); exactly 1 or 0 if it is answered."""
        shifts = self._shifts(self._surprises(known))
        return np.where(known == 0, sigmoid(self.logits + shifts), known == YES)

    def scores(self, probabilities: Floats) -> Floats:
        """The order of pre-annotations, which favours rare tags."""
        return self.boost.scores(probabilities, self.rarity)

    def reasons(self, known: Answers, columns: Sequence[int]) -> list[Reason]:
        """Why each of the offered columns is offered. A yes that raised it comes first."""
        yeses = np.flatnonzero(known == YES)
        if not len(yeses):
            return [self.grounds.reason(column) for column in columns]
        each_alone = np.zeros((len(yeses), len(known)), np.float32)
        each_alone[np.arange(len(yeses)), yeses] = 1 - self.probabilities[yeses]
        shifts = self._shifts(each_alone)[:, list(columns)]
        partners, raised = yeses[shifts.argmax(axis=0)].tolist(), shifts.max(axis=0) > NOTABLE
        return [
            Reason(Because.GOES_WITH, column=partner) if by_partner else self.grounds.reason(column)
            for column, partner, by_partner in zip(columns, partners, raised, strict=True)
        ]

    def _shifts(self, surprises: Floats) -> Floats:
        return self.coupling.shifts(surprises) + self._likeness.shifts(surprises)

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness.of(self.grounds.lookalikes, self.grounds.lookalike_shares)

    def _surprises(self, known: Answers) -> Floats:
        surprises: Floats = ((known == YES) - self.probabilities) * (known != 0)
        return surprises
