"""Read text files and CSV tables the way that people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import IO, Any

from django.core.exceptions import ValidationError

from tagloom.exchange.cells import unguard

MAX_BYTES = 500_000_000
MAX_ROWS_ABOVE_HEADER = 50
SEPARATORS = ",;\t"

csv.field_size_limit(10_000_000)  # a cell may list a whole vocabulary


def read_text(file: IO[bytes], max_bytes: int = MAX_BYTES) -> str:
    content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise ValidationError(f"The file is larger than {max_bytes // 10**6} MB.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValidationError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from error


def read_table(
    text: str, spellings: Mapping[str, str], required: tuple[str, ...]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number, as cells by column.

    `spellings` maps the headings that are understood, in lower case, to their columns.
    """
    separator, header_row = _find_header(text, spellings, required)
    reader = _reader(text, separator, strict=True)
    line = 1
    try:
        header = next(islice(reader, header_row, None))
        places = _places(header, spellings)
        line = reader.line_num + 1
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise ValidationError(
                    f"Line {line} has more cells than the header. Join tags with “|”, and put a "
                    f"cell that contains “{separator}” in quotes."
                )
            if any(cell.strip() for cell in row) and row != header:
                row += [""] * (len(header) - len(row))
                yield line, {column: unguard(row[at].strip()) for column, at in places.items()}
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValidationError(f"The quotes from line {line} on do not match ({error}).") from error


def _reader(text: str, separator: str, *, strict: bool) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _column(heading: str, spellings: Mapping[str, str]) -> str | None:
    return spellings.get(re.sub(r"[\W_]+", "", heading.casefold()))


def _places(header: list[str], spellings: Mapping[str, str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for at, heading in enumerate(header):
        if column := _column(heading, spellings):
            if column in places:
                first = header[places[column]]
                raise ValidationError(
                    f"Both “{first}” and “{heading}” could be the {column} column."
                )
            places[column] = at
    return places


def _find_header(
    text: str, spellings: Mapping[str, str], required: tuple[str, ...]
) -> tuple[str, int]:
    """The separator and row number with which all the required headings appear."""
    start = text[:1_000_000]
    for separator in SEPARATORS:
        rows = islice(_reader(start, separator, strict=False), MAX_ROWS_ABOVE_HEADER)
        for number, row in enumerate(rows):
            if {_column(heading, spellings) for heading in row}.issuperset(required):
                return separator, number
    raise ValidationError(f"There is no header row with the columns {' and '.join(required)}.")
