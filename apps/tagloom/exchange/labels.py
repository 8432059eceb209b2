"""What every format of labels is read into, and written from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from django.core.exceptions import ValidationError

from tagloom.annotations.serializers import check_consistent
from tagloom.core.validation import require
from tagloom.projects.vocabulary import clean_name, name_key

MAX_ROWS = 20_000_000
MAX_DEPTH = 20
MAX_ERRORS = 1000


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
    doubtful: bool = False  # typed by a person, who may have joined tags in another way


@dataclass
class Labels:
    rows: list[LabelRow] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # a vocabulary, used or not
    parents: dict[str, str] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # any of these refuses them all

    def add(self, row: LabelRow) -> None:
        require(len(self.rows) < MAX_ROWS, f"There are more than {MAX_ROWS:,} rows.")
        with self.at(row.place):
            row.positive = [clean_name(name) for name in row.positive]
            row.negative = [clean_name(name) for name in row.negative]
            if row.predictions:
                row.predictions = {clean_name(name): p for name, p in row.predictions.items()}
                require(
                    all(0 <= p <= 1 for p in row.predictions.values()), "A score is not 0 to 1."
                )
            if row.negative:
                check_consistent(row.positive, row.negative)
            self.rows.append(row)

    def nested(self, paths: Iterable[Sequence[str]]) -> list[str]:
        """Note each path's hierarchy, and return the names at their ends."""
        leaves = []
        for path in filter(None, paths):
            require(len(path) <= MAX_DEPTH, f"A hierarchy is deeper than {MAX_DEPTH}.")
            names = [clean_name(name) for name in path]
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
        except ValidationError as error:
            self.errors.append(f"{place}: {error.messages[0]}")
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            self.errors.append(f"{place}: This is not as the format has it ({error!r}).")
        if len(self.errors) > MAX_ERRORS:
            raise ValidationError(self.errors)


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
