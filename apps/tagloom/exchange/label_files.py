"""Read files of labels and of tag names. Nothing here touches the database."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, TypeVar

from django.conf import settings
from django.core.exceptions import ValidationError

from tagloom.annotations.serializers import check_consistent
from tagloom.exchange.cells import split_tags
from tagloom.exchange.tables import read_table, read_text
from tagloom.projects.vocabulary import clean_name

HEADINGS = {
    "file": "file",
    "filename": "file",
    "tags": "tags",
    "negativetags": "negative_tags",
    "state": "state",
}
MAX_VOCABULARY_BYTES = 10_000_000

Row = TypeVar("Row")


@dataclass(frozen=True)
class LabelRow:
    line: int
    file: str
    positive: list[str]
    negative: list[str]
    finishes: bool = True
    exported: bool = False  # Tagloom wrote it, so there is no doubt about its spelling


def read_labels(file: IO[bytes]) -> list[LabelRow]:
    """A row finishes its image, unless its state is “open”."""
    rows = []
    for line, cells in read_table(read_text(file), HEADINGS, required=("file", "tags")):
        try:
            positive, negative = (
                [clean_name(name) for name in split_tags(cells.get(column, ""))]
                for column in ("tags", "negative_tags")
            )
            check_consistent(positive, negative)
        except ValidationError as error:
            raise ValidationError(f"Line {line}: {error.message}") from error
        finishes = cells.get("state", "").casefold() != "open"
        rows.append(LabelRow(line, cells["file"], positive, negative, finishes, "state" in cells))
    return rows


def read_test_files(file: IO[bytes]) -> list[str]:
    rows = read_table(read_text(file), HEADINGS | {"split": "split"}, required=("file", "split"))
    return [cells["file"] for _, cells in rows if cells["split"].casefold() == "test"]


def read_vocabulary(file: IO[bytes]) -> list[str]:
    names = []
    for line, name in enumerate(read_text(file, MAX_VOCABULARY_BYTES).splitlines(), 1):
        try:
            if name.strip():
                names.append(clean_name(name))
        except ValidationError as error:
            raise ValidationError(f"Line {line}: {error.message}") from error
    return names


def read_named(file: IO[bytes] | None, reader: Callable[[IO[bytes]], list[Row]]) -> list[Row]:
    """Read a file that may not have been given, and name it in any error."""
    if file is None:
        return []
    try:
        return reader(file)
    except ValidationError as error:
        raise ValidationError(f"{file.name}: {error.message}") from error


def starter_vocabulary() -> list[str]:
    with (settings.FIXTURES / "starter-vocabulary.txt").open("rb") as file:
        return read_vocabulary(file)
