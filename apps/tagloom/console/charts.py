"""The geometry of the charts. Templates draw them, so they need no script."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import dateformat


@dataclass(frozen=True)
class Bar:
    label: str
    text: str
    width: str  # percentages, as text so that no locale writes a comma into them
    low: str = ""
    span: str = ""


def bars(rows: Iterable[tuple[str, float, str]], most: float | None = None) -> list[Bar]:
    rows = list(rows)
    most = most or max((value for _, value, _ in rows), default=0) or 1
    return [Bar(label, text, _percent(value / most)) for label, value, text in rows]


def bars_with_intervals(rows: Sequence[tuple[str, float, float | None, float | None]]) -> list[Bar]:
    most = max((high or value for _, value, _, high in rows), default=0) or 1
    found = []
    for label, value, low, high in rows:
        if low is None or high is None:
            found.append(Bar(label, f"{value:,.0f}", _percent(value / most)))
        else:
            low, text = max(low, 0), f"{value:,.0f} ({max(low, 0):,.0f} to {high:,.0f})"
            found.append(Bar(label, text, *(_percent(x / most) for x in (value, low, high - low))))
    return found


def _percent(share: float) -> str:
    return f"{100 * min(max(share, 0), 1):.1f}"


@dataclass(frozen=True)
class Lines:
    points: dict[str, str]  # of each series, in a box of 100 by 100
    top: str
    middle: str
    first: str
    last: str
    description: str


def lines(
    series: Mapping[str, Sequence[tuple[datetime, float]]],
    word: Callable[[float], str] = "{:,.0f}".format,
) -> Lines | None:
    """None until there is a line to draw."""
    times = [at for points in series.values() for at, _ in points]
    if len(set(times)) < 2:
        return None
    start, length = min(times), max(times) - min(times)
    top = _round_up(max(value for points in series.values() for _, value in points))
    style = "H:i" if length < timedelta(days=1) else "j M"
    return Lines(
        {
            name: " ".join(
                f"{_percent((at - start) / length)},{_percent(1 - v / top)}" for at, v in points
            )
            for name, points in series.items()
        },
        word(top),
        word(top / 2),
        dateformat.format(start, style),
        dateformat.format(start + length, style),
        "; ".join(f"{n}: from {word(p[0][1])} to {word(p[-1][1])}" for n, p in series.items()),
    )


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value)) if value > 0 else 1.0
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)
