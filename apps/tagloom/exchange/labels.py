"""What every format of labels is read into, and written from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from json import JSONDecodeError
from typing import Any

from django.core.exceptions import ValidationError

from tagloom.annotations.serializers import check_consistent
from tagloom.core.validation import require
from tagloom.exchange.values import score, tag_name
from tagloom.projects.vocabulary import name_key

MAX_ROWS = 20_000_000
MAX_DEPTH = 20
# What parsers raise, and readers that meet another shape than their format's.
MISREADINGS = (ValidationError, AttributeError, LookupError, SyntaxError, TypeError, ValueError)


@dataclass(slots=True)
class LabelRow:
    place: str  # where in its file, for messages
    file: str
    positive: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    finishes: bool = True
    annotator: str = ""
    predictions: dict[str, float] = field(default_factory=dict)
    loose: bool = False  # its tool names files in its own way, so a part of the path may do

    @property
    def answered(self) -> list[str]:
        return self.positive + self.negative


@dataclass
class Labels:
    rows: list[LabelRow] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # a vocabulary, used or not
    parents: dict[str, str] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # any of these refuses them all
    notes: list[str] = field(default_factory=list)  # on what was left out
    doubts: dict[str, str] = field(default_factory=dict)  # errors, unless the name is a known tag
    ahead: "Labels | None" = None  # a vocabulary to add before the pictures

    def add(self, row: LabelRow) -> None:
        require(len(self.rows) < MAX_ROWS, f"There are more than {MAX_ROWS:,} rows.")
        try:
            require(isinstance(row.file, str), "The file's name is not text.")
            row.positive = list(map(tag_name, row.positive))
            row.negative = list(map(tag_name, row.negative))
            if row.predictions:
                row.predictions = {tag_name(n): score(p) for n, p in row.predictions.items()}
            if row.negative:
                check_consistent(row.positive, row.negative)
            self.rows.append(row)
        except ValidationError as error:
            self.errors.append(f"{row.place}: {explain(error)}")

    def nested(self, paths: Iterable[Sequence[str]]) -> list[str]:
        """Note each path's hierarchy, and return the names at their ends."""
        leaves = []
        for path in filter(None, paths):
            require(len(path) <= MAX_DEPTH, f"A hierarchy is deeper than {MAX_DEPTH}.")
            names = list(map(tag_name, path))
            for parent, child in pairwise(names):
                if name_key(parent) != name_key(child):
                    self.parents.setdefault(child, parent)
            leaves.append(names[-1])
        return leaves

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note what is wrong at one place in a file, and go on to the next."""
        try:
            yield
        except MISREADINGS as error:
            self.errors.append(f"{place}: {explain(error)}")


def explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return error.messages[0]
    if isinstance(error, KeyError):
        return f"“{error.args[0]}” is missing."
    if isinstance(error, JSONDecodeError):
        return f"The JSON is damaged ({error})."
    return f"It is damaged, or not as the format has it ({error})."


@dataclass(slots=True)
class Opinion:
    """The results for an image, or one person's answers to it."""

    tags: list[str]
    negative_tags: list[str]
    state: str
    annotator: str = ""


@dataclass(slots=True)
class Record:
    image: Any  # a row of `records.IMAGE_FIELDS`
    opinions: list[Opinion]
    machine: dict[str, float]
    split: str = ""
