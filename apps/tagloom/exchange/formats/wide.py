"""A table with a column for each tag, holding 1, 0 or nothing."""

from collections.abc import Iterable, Iterator

from tagloom.core.chunks import batched
from tagloom.core.spreadsheets import csv_lines
from tagloom.core.validation import require
from tagloom.exchange import values
from tagloom.exchange.formats import listed
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import Labels, Record
from tagloom.exchange.tables import Table, plain
from tagloom.projects.vocabulary import name_key

OTHER_COLUMNS = {"gallery", "state", "annotator", "split", "timems", "id", "", "unnamed0"}
# A heading that could be taken for something else says what it is.
TAG, MACHINE = "tag:", "machine:"
RESERVED = {*OTHER_COLUMNS, *listed.FILE, *listed.TAGS, *listed.ONE_TAG}
RESERVED |= {"imageid", "labelname", "annotationid"}


def is_answer(cell: str) -> bool:
    """Whether it is a yes, a no or nothing."""
    return values.answer(cell) is not None or values.is_missing(cell)


def read(table: Table, labels: Labels) -> None:
    tags, guesses, file = {}, {}, table.column(table.best(listed.FILE))
    for at, heading in enumerate(table.header):
        if heading.lower().startswith(MACHINE):
            guesses[at] = heading[len(MACHINE) :]
        elif heading.lower().startswith(TAG):
            tags[at] = heading[len(TAG) :]
        elif at != file and plain(heading) not in OTHER_COLUMNS:
            tags[at] = heading
    start = listed.row_starter(table)
    answered: set[int] = set()
    odd: dict[int, str] = {}  # each column's first cell that is no answer
    for line, cells in table.rows:
        with labels.at(place := f"Line {line}"):
            if not (row := start(place, cells)):
                continue
            for at, name in tags.items():
                if cells[at] and (given := values.answer(cells[at])) is not None:
                    (row.positive if given else row.negative).append(name)
                    answered.add(at)
                elif cells[at] and not values.is_missing(cells[at]):
                    odd.setdefault(at, f"{place} has “{cells[at]:.40}” under “{name}”.")
            for at, name in guesses.items():
                if not values.is_missing(cells[at]):
                    row.predictions[name] = values.score(cells[at])
            labels.add(row)
    for at, found in odd.items():
        require(
            answered and at not in answered,
            f"{found} A tag's column holds 1, 0 or nothing. A list of tags must be headed “tags”.",
        )
        labels.notes.append(f"The column “{tags.pop(at)}” holds no yes or no, and is left out.")
    is_export = table.column("state") is not None
    require(tags or is_export, "There is neither a tags column nor a column for any tag.")
    require(len(set(map(name_key, tags.values()))) == len(tags), "A tag has two columns.")
    labels.names += map(values.tag_name, tags.values())


def _rows(records: Iterable[Record], out: Output) -> Iterator[list[object]]:
    names, guessed = out.names, out.names * out.machine
    headings = [
        TAG + name if plain(name) in RESERVED or name.lower().startswith((TAG, MACHINE)) else name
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
