"""Single values in a file of labels, as people and programs spell them."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from django.core.exceptions import ValidationError

from tagloom.core.validation import require
from tagloom.projects.vocabulary import clean_name

WORDS = {
    **dict.fromkeys(["true", "yes", "y", "x", "✓", "✔"], True),
    **dict.fromkeys(["false", "no", "n"], False),
}
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-"})


def tag_name(value: object) -> str:
    if not isinstance(value, str):
        raise ValidationError(f"{value!r:.40} stands where a tag's name should.")
    return clean_name(value)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.casefold() in MISSING)


def number(value: object) -> float | None:
    """None if it is not one."""
    text = unicodedata.normalize("NFKC", str(value)).replace(",", ".")
    with suppress(ValueError):
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    return None


def score(value: object) -> float:
    found = number(value)
    if found is None or not 0 <= found <= 1:
        raise ValidationError(f"“{value!s:.40}” is not a score from 0 to 1.")
    return found


def scored(names: Sequence[str], scores: Sequence[object]) -> dict[str, float]:
    """A machine's tags. Without scores they count as certain."""
    require(len(scores) in (0, len(names)), "Each of the machine's tags needs one confidence.")
    return dict(zip(names, map(score, scores or [1] * len(names)), strict=True))


@lru_cache(maxsize=1000)
def answer(cell: str) -> bool | None:
    """None if it says neither yes nor no."""
    found = number(cell)
    return bool(found) if found in (0, 1) else WORDS.get(cell.casefold())


def identifier(value: object) -> str:
    """The same for 12, “12” and the “12.0” that data frames make of it."""
    return str(value).removesuffix(".0")
