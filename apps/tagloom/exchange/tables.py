"""Read text and tables the way that people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from django.core.exceptions import ValidationError

from tagloom.core.spreadsheets import unguard
from tagloom.core.validation import require

MAX_BYTES = 500_000_000
MAX_ROWS_ABOVE_HEADER = 50
MAX_SHEET_ROWS = 1_048_576  # as in Excel
WORKBOOK, OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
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
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


@dataclass
class Table:
    header: list[str]
    rows: Iterable[tuple[int, list[str]]]  # those that are not empty, each as long as the header
    has_title: bool = False  # something stands above the header

    def column(self, *spellings: str) -> int | None:
        """The place of the one heading with any of these plain spellings."""
        found = [at for at, heading in enumerate(self.header) if plain(heading) in spellings]
        if len(found) > 1:
            first, second = (self.header[at] for at in found[:2])
            raise ValidationError(
                f"Both “{first}” and “{second}” could be the {spellings[0]} column."
            )
        return found[0] if found else None

    def best(self, spellings: Sequence[str]) -> str:
        """The first of them that the table has, so that “file” and “path” may both be there."""
        return next((each for each in spellings if self.column(each) is not None), spellings[0])

    def reader(self, *spellings: str) -> Callable[[Sequence[str]], str]:
        """Gives a row's cell in that column; an empty one if there is no such column."""
        at = self.column(*spellings)
        return (lambda _: "") if at is None else (lambda row: row[at])


def read_table(content: bytes, complaint: str, *tests: Callable[[set[str]], object]) -> Table:
    """A CSV file or a workbook, from the first row whose plain cells pass a test for a header."""
    ways = layouts(content)
    for is_header in tests:
        starts = {read: _first_passing(read(False), is_header) for read in ways}
        if found := [(read, start) for read, start in starts.items() if start is not None]:
            require(
                len(found) == 1 or not content.startswith(WORKBOOK),
                "Several sheets have such a table. Join them, or save each as a file of its own.",
            )
            read, start = found[0]
            rows = read(True)
            above = "".join(cell for _, row in islice(rows, start) for cell in row)
            header = [unguard(cell.strip()) for cell in next(rows)[1]]
            while not header[-1]:
                header.pop()
            return Table(header, _body(header, rows), plain(above) not in ("", "sep"))
    raise ValidationError(complaint)


def _first_passing(rows: Rows, is_header: Callable[[set[str]], object]) -> int | None:
    first = enumerate(islice(rows, MAX_ROWS_ABOVE_HEADER))
    return next((at for at, (_, row) in first if is_header(set(map(plain, row)))), None)


def layouts(content: bytes) -> list[Callable[[bool], Rows]]:
    """The ways to read it: by each separator, or each sheet. They take whether to be strict."""
    if content.startswith(WORKBOOK):
        return [partial(_sheet_rows, sheet) for sheet in _sheets(content)]
    require(not content.startswith(OLD_WORKBOOK), "Save this workbook as .xlsx or CSV.")
    text = as_text(content)
    return [partial(_csv_rows, text, mark) for mark in SEPARATORS]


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
    lines = (each[0] for each in LINE.finditer(text))  # a StringIO would copy it fourfold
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
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except ValidationError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise ValidationError(f"It is not a whole .xlsx workbook ({error}).") from error


def _sheet_rows(sheet: Any, strict: bool) -> Rows:
    sheet.reset_dimensions()  # some programs state them wrongly
    try:
        for line, row in enumerate(islice(sheet.iter_rows(values_only=True), MAX_SHEET_ROWS), 1):
            yield line, ["" if cell is None else str(cell) for cell in row]
    except Exception as error:
        raise ValidationError(f"The sheet “{sheet.title}” is damaged ({error}).") from error
