"""A study's statistics, as the ITS paper gives them."""

import math
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from tagloom.annotations.models import Restriction, Standing
from tagloom.studies.models import QUESTIONS, Block, Study

FEWEST_PEOPLE = 5
LEVEL = 0.05
SPEED = "tags per hour"


@dataclass
class MethodResult:
    method: str
    people: int
    tags_per_hour: float
    low: float | None  # of the 95% confidence interval
    high: float | None
    noes_per_hour: float
    kurtosis: float | None  # Pearson's, of how often each tag was given
    ratings: dict[str, float]


@dataclass
class Comparison:
    measure: str
    test: str
    first: str
    second: str
    difference: float  # of the means
    p: float | None
    significant: bool = False  # with the false discovery rate of all comparisons held to LEVEL


@dataclass
class Report:
    people: int  # who are through every method; only they count
    conclusive: bool
    methods: list[MethodResult]
    comparisons: list[Comparison]


def _per_hour(count: int, block: Block) -> float:
    return count * 3_600_000 / max(block.active_ms, 1)


def speed(block: Block) -> float:
    return _per_hour(sum(count for _, count in block.yeses), block)


def complete_blocks(study: Study) -> list[Block]:
    unfinished = study.blocks.filter(ended_at=None).values("user")
    excluded = Restriction.objects.filter(project=study.project_id, standing=Standing.EXCLUDED)
    blocks = study.blocks.exclude(user__in=unfinished).exclude(user__in=excluded.values("user"))
    return list(blocks.select_related("user").order_by("user", "position"))


def report(study: Study) -> Report:
    blocks = defaultdict(list)
    for block in complete_blocks(study):
        blocks[block.method].append(block)
    if not blocks:
        return Report(0, False, [], [])
    people = len(blocks[study.methods[0]])
    with warnings.catch_warnings(action="ignore"):  # samples too small or too even give None
        methods = [_result(method, blocks[method]) for method in study.methods]
        comparisons = [
            each
            for a, b in combinations(study.methods, 2)
            for each in _compare(blocks[a], blocks[b])
        ]
    if people >= FEWEST_PEOPLE:
        _mark_significant([each for each in comparisons if each.p is not None])
    return Report(people, people >= FEWEST_PEOPLE, methods, comparisons)


def _result(method: str, blocks: list[Block]) -> MethodResult:
    from scipy import stats  # slow to load, and seldom needed

    speeds = [speed(block) for block in blocks]
    uses = sum((Counter(dict(block.yeses)) for block in blocks), Counter())
    interval = stats.ttest_1samp(speeds, 0).confidence_interval(1 - LEVEL)
    return MethodResult(
        method=method,
        people=len(blocks),
        tags_per_hour=fmean(speeds),
        low=_finite(interval.low),
        high=_finite(interval.high),
        noes_per_hour=fmean(_per_hour(block.noes, block) for block in blocks),
        kurtosis=_finite(stats.kurtosis(list(uses.values()), fisher=False)),
        ratings={topic: fmean(block.ratings[topic] for block in blocks) for topic in QUESTIONS},
    )


def _compare(first: list[Block], second: list[Block]) -> list[Comparison]:
    """Both lists are in the same order of people."""
    from scipy import stats

    def compare(measure: str, a: list[float], b: list[float]) -> Comparison:
        paired = measure == SPEED
        p = (stats.ttest_rel if paired else stats.mannwhitneyu)(a, b).pvalue
        test = "paired t" if paired else "Mann-Whitney U"
        methods = first[0].method, second[0].method
        return Comparison(measure, test, *methods, fmean(a) - fmean(b), _finite(p))

    return [
        compare(SPEED, list(map(speed, first)), list(map(speed, second))),
        *(
            compare(topic, [b.ratings[topic] for b in first], [b.ratings[topic] for b in second])
            for topic in QUESTIONS
        ),
    ]


def _mark_significant(comparisons: list[Comparison]) -> None:
    from scipy import stats

    adjusted = stats.false_discovery_control([each.p for each in comparisons])
    for comparison, p in zip(comparisons, adjusted, strict=True):
        comparison.significant = bool(p < LEVEL)


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def tables(study: Study) -> dict[str, list[list[object]]]:
    """For CSV, by name."""
    found, blocks = report(study), complete_blocks(study)
    plain = ["method", "people", "tags_per_hour", "low", "high", "noes_per_hour", "kurtosis"]
    tests = list(Comparison.__annotations__)
    return {
        "methods": [
            [*plain, *QUESTIONS],
            *([*(getattr(m, name) for name in plain), *m.ratings.values()] for m in found.methods),
        ],
        "tests": [[*tests], *([getattr(c, name) for name in tests] for c in found.comparisons)],
        "blocks": [
            ["person", "position", "method", "active_seconds", "tags_per_hour", *QUESTIONS],
            *(
                [b.user.username, b.position + 1, b.method, b.active_ms / 1000, speed(b)]
                + [b.ratings[topic] for topic in QUESTIONS]
                for b in blocks
            ),
        ],
    }
