"""The ITS paper's suggestions: the RBM, nearby images, or half of each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tagloom.engine.arrays import Floats
from tagloom.engine.labels import Answers
from tagloom.engine.mix import Candidate, best, mix

SOURCES = {"rbm": ["rbm"], "local": ["local"], "paper": ["rbm", "local"]}


@dataclass(frozen=True)
class Paper:
    """One image's sources. Each scores every tag, and is asked only if it gets a turn."""

    rbm: Callable[[Answers], Floats]  # negative for a tag that it lacks
    local: Callable[[], Floats]
    frequency: Callable[[], Floats]

    def suggest(self, method: str, known: Answers, count: int) -> list[Candidate]:
        def ranking(source: str) -> Iterator[Candidate]:
            if source == "rbm":
                eligible = (scores := self.rbm(known)) >= 0
            elif source == "local":
                eligible = (scores := self.local()) > 0
            else:
                eligible = (scores := self.frequency()) >= 0
            yield from best(scores, eligible & (known == 0), count, source)

        rankings = [ranking(source) for source in SOURCES[method]]
        return mix(rankings, ranking("frequency"), count, turn=int(np.count_nonzero(known)))
