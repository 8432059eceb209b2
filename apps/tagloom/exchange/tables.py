"""Read text and tables the way that people and spreadsheets save them."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.core.exceptions import ValidationError

from tagloom.core.spreadsheets import unguard
from tagloom.core.validation import require

MAX_BYTES = 500_000_000
MAX_ROWS_ABOVE_HEADER = 50
MAX_SHEET_ROWS = 1_048_576  # as in Excel
SEPARATORS = ",;\t"

csv.field_size_limit(10_000_000)  # a cell may list a whole vocabulary

Rows = Iterator[tuple[int, list[str]]]  # each with the number of its line


def as_text(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValidationError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from error


def plain(heading: str) -> str:
    """Equal for the ways in which people write one heading."""
    return re.sub(r"[\W_]+", "", heading.casefold())


@dataclass
class Table:
    header: list[str]
    rows: Rows  # those that are not empty, each as long as the header

    def column(self, *spellings: str) -> int | None:
        """The place of the one heading with any of these plain spellings."""
        found = [at for at, heading in enumerate(self.header) if plain(heading) in spellings]
        if len(found) > 1:
            first, second = (self.header[at] for at in found[:2])
            raise ValidationError(
                f"Both “{first}” and “{second}” could be the {spellings[0]} column."
            )
        return found[0] if found else None

    def reader(self, *spellings: str) -> Callable[[Sequence[str]], str]:
        """Gives a row's cell in that column; an empty one if there is no such column."""
        at = self.column(*spellings)
        return (lambda _: "") if at is None else (lambda row: row[at])


def read_table(content: bytes, is_header: Callable[[set[str]], bool]) -> Table | None:
    """A CSV file or a workbook, from the first row whose plain cells `is_header` accepts."""
    for read in layouts(content):
        for number, (_, row) in enumerate(islice(read(False), MAX_ROWS_ABOVE_HEADER)):
            if is_header({plain(cell) for cell in row}):
                rows = islice(read(True), number, None)
                header = [unguard(cell.strip()) for cell in next(rows)[1]]
                while not header[-1]:
                    header.pop()
                return Table(header, _body(header, rows))
    return None


def layouts(content: bytes) -> list[Callable[[bool], Rows]]:
    """The ways to read it: by each separator, or each sheet. They take whether to be strict."""
    if content.startswith(b"PK\x03\x04"):
        return [lambda _, sheet=sheet: _sheet_rows(sheet) for sheet in _sheets(content)]  # type: ignore[misc]
    require(not content.startswith(b"\xd0\xcf\x11\xe0"), "Save this workbook as .xlsx or CSV.")
    text = as_text(content)
    return [
        lambda strict, mark=mark: _csv_rows(text if strict else text[:2_000_000], mark, strict)  # type: ignore[misc]
        for mark in SEPARATORS
    ]


def _body(header: list[str], rows: Rows) -> Rows:
    for line, row in rows:
        cells = [unguard(cell.strip()) for cell in row]
        if any(cells[len(header) :]):
            raise ValidationError(
                f"Line {line} has more cells than the header. Join tags with “|”, and put a cell "
                "that contains the separator in quotes."
            )
        cells = cells[: len(header)] + [""] * (len(header) - len(cells))
        if any(cells) and cells != header:
            yield line, cells


def _csv_rows(text: str, separator: str, strict: bool) -> Rows:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValidationError(f"The quotes from line {line} on do not match ({error}).") from error


def _sheets(content: bytes) -> list[Any]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as parts:
            size = sum(part.file_size for part in parts.infolist())
        require(size <= MAX_BYTES, f"The workbook unpacks to more than {MAX_BYTES // 10**6} MB.")
        return list(load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets)
    except ValidationError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise ValidationError(f"It is not a whole .xlsx workbook ({error}).") from error


def _sheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs state them wrongly
    try:
        for line, row in enumerate(islice(sheet.iter_rows(values_only=True), MAX_SHEET_ROWS), 1):
            yield line, ["" if cell is None else str(cell) for cell in row]
    except Exception as error:
        raise ValidationError(f"The sheet “{sheet.title}” is damaged ({error}).") from error
