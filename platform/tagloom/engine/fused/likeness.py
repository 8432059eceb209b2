"""One more hidden unit beside the conditional RBM's: which lookalike is this image really like?

It is a softmax over the lookalikes, and its weights are their own tags. Answers move the vote
towards those that agree with them, and so bring in their other tags. It needs no training, so
answers matter from the first submit, and for tags that are too rare for the RBM.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.fused.ballots import Ballots
from tagloom.engine.labels import YES

# A wholly unexpected yes makes the lookalikes that have the tag e³ = 20 times as credible.
SHARPNESS = 3.0
# The vote is only one of the prior's signals, so the log odds follow it half way.
STRENGTH = 0.5
MARGIN = 0.02


@dataclass(frozen=True)
class Likeness:
    columns: Ints  # the tags that any lookalike has
    carried: Floats  # (lookalikes, those tags)
    shares: Floats  # (lookalikes,), before any answer
    before: Floats  # (those tags,), their vote with the margin

    @classmethod
    def of(cls, ballots: Ballots, shares: Floats) -> Self:
        """From the lookalikes of one image."""
        yes = ballots.answers == YES
        columns, places = np.unique(ballots.columns[yes], return_inverse=True)
        carried = np.zeros((len(shares), len(columns)), np.float32)
        carried[ballots.seats[yes], places] = 1
        return cls(columns, carried, shares, shares @ carried + MARGIN)

    def shifts(self, surprises: Floats) -> Floats:
        """From v − p, zero where unanswered, to the change in log odds; both (tags,)."""
        shifts = np.zeros(len(surprises), np.float32)
        if len(self.columns):
            agreement = SHARPNESS * (self.carried @ surprises[self.columns])
            shares = self.shares * np.exp(np.maximum(np.minimum(agreement, 40), -40))
            after = shares @ self.carried / shares.sum() + MARGIN
            shifts[self.columns] = STRENGTH * np.log(after / self.before)
        return shifts
