"""A table with a column for each tag, holding 1, 0 or nothing."""

from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError

from tagloom.core.chunks import batched
from tagloom.core.spreadsheets import csv_lines
from tagloom.core.validation import require
from tagloom.exchange.formats import listed
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import Labels, Record
from tagloom.exchange.tables import Table, plain
from tagloom.projects.vocabulary import clean_name, name_key

VALUES = {
    **dict.fromkeys(["1", "1.0", "1,0", "1.00", "true", "yes", "y", "x"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "0.00", "false", "no", "n"], False),
}
NO_ANSWER = ("", "na", "n/a", "nan", "null", "-")
OTHER_COLUMNS = {*listed.FILE, "gallery", "state", "annotator", "split", "timems", "id", ""}
# A heading that could be taken for something else says what it is.
TAG, MACHINE = "tag:", "machine:"
RESERVED = {*OTHER_COLUMNS, *listed.TAGS, "imageid", "labelname", "annotationid"}


def read(table: Table, labels: Labels) -> None:
    tags, guesses = {}, {}
    for at, heading in enumerate(table.header):
        if heading.startswith(MACHINE):
            guesses[at] = heading.removeprefix(MACHINE)
        elif heading.startswith(TAG) or plain(heading) not in OTHER_COLUMNS:
            tags[at] = clean_name(heading.removeprefix(TAG))
    # A tag with a name such as “state” is written with its prefix, and is no other column.
    others = ["" if at in tags or at in guesses else name for at, name in enumerate(table.header)]
    start = listed.row_starter(Table(others, table.rows))
    require(tags or "state" in others, "There is neither a tags column nor a column for any tag.")
    require(len(set(map(name_key, tags.values()))) == len(tags), "A tag has two columns.")
    labels.names += tags.values()
    for line, cells in table.rows:
        if row := start(line, cells):
            row.doubtful = False
            for at, name in tags.items():
                if (cell := cells[at].casefold()) in VALUES:
                    (row.positive if VALUES[cell] else row.negative).append(name)
                elif cell not in NO_ANSWER:
                    raise ValidationError(
                        f"Line {line} has “{cells[at][:40]}” under “{name}”. A tag's column "
                        "holds 1, 0 or nothing. A list of tags must be headed “tags”."
                    )
            with labels.at(row.place):
                row.predictions = {
                    name: float(cells[at].replace(",", "."))
                    for at, name in guesses.items()
                    if cells[at]
                }
            labels.add(row)


def _rows(records: Iterable[Record], out: Output) -> Iterator[list[object]]:
    names, guessed = out.names, out.names * out.machine
    headings = [
        TAG + name if plain(name) in RESERVED or name.startswith((TAG, MACHINE)) else name
        for name in names
    ]
    yield ["file", *listed.trailing_headings(out), *headings, *(MACHINE + name for name in guessed)]
    for record in records:
        for opinion in record.opinions:
            given = dict.fromkeys(opinion.negative_tags, 0) | dict.fromkeys(opinion.tags, 1)
            cells = listed.trailing_cells(out, record, opinion)
            yield [
                record.image.path,
                *cells,
                *map(given.get, names),
                *map(record.machine.get, guessed),
            ]


def write(records: Iterable[Record], out: Output) -> None:
    with out.file("labels.csv") as file:
        file.writelines(map(csv_lines, batched(_rows(records, out), 100)))
