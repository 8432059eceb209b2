"""Merge ranked lists of tags into the one list that an annotator sees."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from tagloom.engine.arrays import Bools, Floats, top


class Candidate(NamedTuple):
    column: int
    score: float
    source: str


def highest(scores: Floats, eligible: Bools, count: int) -> tuple[list[int], list[float]]:
    """The best eligible columns, and their scores."""
    columns = eligible.nonzero()[0]
    columns = columns[top(scores[columns], count)]
    return columns.tolist(), scores[columns].tolist()


def best(scores: Floats, eligible: Bools, count: int, source: str) -> list[Candidate]:
    return [
        Candidate(*each, source) for each in zip(*highest(scores, eligible, count), strict=True)
    ]


def mix(
    rankings: Sequence[Iterable[Candidate]], filler: Iterable[Candidate], count: int, *, turn: int
) -> list[Candidate]:
    """Let the rankings take turns, each naming its best tag that is not yet listed.

    `turn` says which one starts, and so which gets the odd place. A ranking that runs out leaves
    its turns to the others, and `filler` follows when all have.
    """
    listed: set[int] = set()

    def unlisted(ranking: Iterable[Candidate]) -> Iterator[Candidate]:
        for candidate in ranking:
            if candidate.column not in listed:
                listed.add(candidate.column)
                yield candidate

    def in_turns() -> Iterator[Candidate]:
        waiting = [unlisted(rankings[(turn + n) % len(rankings)]) for n in range(len(rankings))]
        while waiting:
            ranking = waiting.pop(0)
            if (candidate := next(ranking, None)) is not None:
                yield candidate
                waiting.append(ranking)

    return list(islice(chain(in_turns(), unlisted(filler)), count))
