"""Tagloom's own table: a row for each image, with its tags joined in one cell."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from tagloom.core.chunks import batched
from tagloom.core.spreadsheets import csv_lines, guard
from tagloom.core.validation import require
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import LabelRow, Labels, Opinion, Record
from tagloom.exchange.tables import MAX_SHEET_ROWS, Table
from tagloom.exchange.tag_lists import join_tags, split_tags

FILE = ("file", "filename", "path", "filepath", "image", "imagename", "imagepath", "photo")
TAGS = ("tags", "labels", "keywords")
# In an export of people's answers, these states mark rows that do not count.
NOT_COUNTING = {"surplus", "practice", "gold", "audit", "barred", "excluded", "superseded"}
CONTROL_CHARACTERS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _first(table: Table, spellings: Sequence[str]) -> str:
    """The best of the spellings that the table has, so that “file” and “path” may both be there."""
    return next((each for each in spellings if table.column(each) is not None), spellings[0])


def row_starter(table: Table) -> Callable[[int, Sequence[str]], LabelRow | None]:
    """Reads what this table has in common with the wide one."""
    file, state, annotator = map(table.reader, (_first(table, FILE), "state", "annotator"))
    exported = table.column("state") is not None

    def start(line: int, cells: Sequence[str]) -> LabelRow | None:
        if (stated := state(cells).casefold()) in NOT_COUNTING:
            return None
        row = LabelRow(
            f"Line {line}", file(cells), finishes=stated != "open", doubtful=not exported
        )
        row.annotator = annotator(cells) if exported else ""
        return row

    return start


def read(table: Table, labels: Labels) -> None:
    start, tags = row_starter(table), table.reader(_first(table, TAGS))
    negative = table.reader("negativetags", "negativelabels")
    machine, scores = table.reader("machinetags"), table.reader("machineconfidences")
    for line, cells in table.rows:
        if row := start(line, cells):
            row.positive, row.negative = split_tags(tags(cells)), split_tags(negative(cells))
            if guessed := split_tags(machine(cells)):
                with labels.at(row.place):
                    given = [float(p.replace(",", ".")) for p in split_tags(scores(cells))]
                    row.predictions = dict(zip(guessed, given or [1.0] * len(guessed), strict=True))
            labels.add(row)


def trailing_headings(out: Output) -> list[str]:
    optional = {"annotator": out.answers, "split": out.split, "time_ms": out.video}
    return ["gallery", "state", *(name for name, wanted in optional.items() if wanted)]


def trailing_cells(out: Output, record: Record, opinion: Opinion) -> list[object]:
    cells = [record.image.gallery__name, opinion.state]
    cells += [opinion.annotator] * out.answers + [record.split] * out.split
    return cells + [record.image.time_ms] * out.video


def _rows(records: Iterable[Record], out: Output) -> Iterator[list[object]]:
    machine = ["machine_tags", "machine_confidences"] * out.machine
    yield ["file", "tags", "negative_tags", *trailing_headings(out), *machine]
    for record in records:
        guessed = []
        if out.machine:
            guessed = [join_tags(record.machine), "|".join(map(str, record.machine.values()))]
        for opinion in record.opinions:
            lists = join_tags(opinion.tags), join_tags(opinion.negative_tags)
            yield [record.image.path, *lists, *trailing_cells(out, record, opinion), *guessed]


def write_csv(records: Iterable[Record], out: Output) -> None:
    with out.file("labels.csv") as file:
        file.writelines(map(csv_lines, batched(_rows(records, out), 1000)))


def write_xlsx(records: Iterable[Record], out: Output) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Labels")
    for number, row in enumerate(_rows(records, out)):
        require(number < MAX_SHEET_ROWS, f"A sheet holds {MAX_SHEET_ROWS:,} rows. Export CSV.")
        require(all(len(str(cell)) < 2**15 for cell in row), "A cell is too long. Export CSV.")
        sheet.append(
            [guard(CONTROL_CHARACTERS.sub("", c)) if isinstance(c, str) else c for c in row]
        )
    with out.file("labels.xlsx") as file:
        book.save(file)
