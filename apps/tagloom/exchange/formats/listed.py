"""Tagloom's own table: a row for each image, with its tags joined in one cell."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from django.core.exceptions import ValidationError

from tagloom.core.chunks import batched
from tagloom.core.spreadsheets import csv_lines, guard
from tagloom.core.validation import require
from tagloom.exchange import values
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import LabelRow, Labels, Opinion, Record
from tagloom.exchange.tables import MAX_SHEET_ROWS, Table
from tagloom.exchange.tag_lists import join_tags, split_tags

FILE = ("file", "filename", "path", "filepath", "image", "imagename", "imagepath", "photo")
TAGS = ("tags", "labels", "keywords")
ONE_TAG = ("tag", "label", "keyword", "class", "category")
# In an export of people's answers, these states mark rows that do not count.
NOT_COUNTING = {"surplus", "practice", "gold", "audit", "barred", "excluded", "superseded"}
WRITTEN_LIST = re.compile(r"""\[\s*(?:(?:'[^']*'|"[^"]*")\s*(?:,\s*|(?=\])))*\]""")
FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]")
CONTROL_CHARACTERS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def row_starter(table: Table) -> Callable[[str, Sequence[str]], LabelRow | None]:
    """Reads what this table has in common with the wide and the long one."""
    file, state, annotator = map(table.reader, (table.best(FILE), "state", "annotator"))
    exported = table.column("state") is not None

    def start(place: str, cells: Sequence[str]) -> LabelRow | None:
        if (stated := state(cells).casefold()) in NOT_COUNTING:
            return None
        if stated not in ("", "finished", "open"):
            raise ValidationError(
                f"The state is “{stated:.40}”, and not finished or open. If that column means "
                "something else, rename it."
            )
        row = LabelRow(place, file(cells), finishes=stated != "open")
        row.annotator = annotator(cells) if exported else ""
        return row

    return start


def read(table: Table, labels: Labels) -> None:
    start, tags = row_starter(table), table.reader(table.best(TAGS))
    negative = table.reader("negativetags", "negativelabels")
    machine, scores = table.reader("machinetags"), table.reader("machineconfidences")
    table.rows, exported = list(table.rows), table.column("state") is not None
    # A table that never uses “|” may well have meant “cat, dog” as two tags.
    unsure = not any("|" in tags(cells) or "|" in negative(cells) for _, cells in table.rows)

    def names(cell: str, place: str) -> list[str]:
        if exported:
            return split_tags(cell)
        return typed_tags(cell, place, labels, may_be_joined=unsure)

    for line, cells in table.rows:
        with labels.at(place := f"Line {line}"):
            if not (row := start(place, cells)):
                continue
            row.positive, row.negative = names(tags(cells), place), names(negative(cells), place)
            if guessed := split_tags(machine(cells)):
                row.predictions = values.scored(guessed, split_tags(scores(cells)))
            labels.add(row)


def typed_tags(cell: str, place: str, labels: Labels, *, may_be_joined: bool) -> list[str]:
    """The names in a cell that Tagloom has not written."""
    if not cell:
        return []
    if WRITTEN_LIST.fullmatch(cell):  # as a data frame saves one
        return list(ast.literal_eval(cell))
    if values.is_missing(cell) or FAILED_FORMULA.fullmatch(cell):
        labels.doubts.setdefault(cell, f"{place}: is “{cell}” a tag? If not, empty the cell.")
    names = [name for line in cell.splitlines() for name in split_tags(line)]
    if may_be_joined:
        doubt_joined(names, place, labels, "Join several with “|”.")
    return names


def doubt_joined(names: Iterable[str], place: str, labels: Labels, advice: str) -> None:
    for name in names:
        if "," in name or ";" in name:
            labels.doubts.setdefault(name, f"{place}: is “{name}” one tag or several? {advice}")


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
