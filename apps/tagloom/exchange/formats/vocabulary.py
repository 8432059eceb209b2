"""A vocabulary: one name a line, or a table with a description and a parent for each."""

from collections.abc import Iterable

from django.conf import settings

from tagloom.core.spreadsheets import csv_lines
from tagloom.core.validation import require
from tagloom.exchange.formats import open_images
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import Labels, Record
from tagloom.exchange.tables import as_text, read_table
from tagloom.projects.models import Tag
from tagloom.projects.vocabulary import clean_name

MAX_BYTES = 10_000_000
MAX_DESCRIPTION = Tag._meta.get_field("description").max_length or 0
NAME = ("name", "tag", "tags", "label", "labels")


def read(content: bytes, file_name: str, labels: Labels) -> None:
    is_table = file_name.lower().endswith((".csv", ".tsv", ".xlsx"))
    if is_table and (classes := open_images.read_classes(content)):
        labels.names += map(clean_name, classes.values())
    elif is_table:
        table = read_table(content, lambda cells: bool(cells.intersection(NAME)))
        require(
            table, "There is no header row with a name column. A plain list goes in a .txt file."
        )
        assert table
        name, description, parent = (
            table.reader(*NAME),
            table.reader("description"),
            table.reader("parent"),
        )
        for line, cells in table.rows:
            with labels.at(f"Line {line}"):
                [tag] = labels.nested([[*filter(None, [parent(cells)]), name(cells)]])
                require(len(description(cells)) <= MAX_DESCRIPTION, "The description is too long.")
                labels.names.append(tag)
                labels.descriptions[tag] = description(cells).replace("\0", "")
    else:
        for line, text in enumerate(as_text(content).splitlines(), 1):
            with labels.at(f"Line {line}"):
                labels.names += [clean_name(text)] if text.strip() else []


def starter_vocabulary() -> list[str]:
    return (settings.FIXTURES / "starter-vocabulary.txt").read_text(encoding="utf-8").splitlines()


def write(records: Iterable[Record], out: Output) -> None:
    rows = [["name", "description", "parent"]]
    for column in out.vocabulary.columns_in_use():
        name = out.vocabulary.names[column]
        rows.append([name, out.vocabulary.descriptions[column], "".join(out.lineage(name)[-2:-1])])
    with out.file("tags.csv") as file:
        file.write(csv_lines(rows))
