"""A vocabulary: one name a line, or a table with a description and a parent for each."""

from collections.abc import Iterable

from django.conf import settings

from tagloom.core.spreadsheets import csv_lines
from tagloom.core.validation import require
from tagloom.exchange.formats import label_studio, open_images
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import Labels, Record
from tagloom.exchange.tables import as_text, read_table
from tagloom.projects.models import Tag
from tagloom.projects.vocabulary import clean_name

MAX_BYTES = 10_000_000
MAX_DESCRIPTION = Tag._meta.get_field("description").max_length or 0
NAME = ("name", "tag", "tags", "label", "labels")


def read(content: bytes, suffix: str, labels: Labels) -> None:
    if suffix in (".csv", ".tsv", ".xlsx"):
        if classes := open_images.read_classes(content):
            labels.names += map(clean_name, classes.values())
        else:
            _read_table(content, labels)
    elif label_studio.is_config(content):
        label_studio.read_config(content, labels)
    else:
        require(
            suffix not in (".json", ".jsonl", ".xml", ".xls", ".ods", ".yaml", ".yml"),
            "Give tags as text with one name a line, or as a .csv or .xlsx table.",
        )
        for line, text in enumerate(as_text(content).splitlines(), 1):
            with labels.at(f"Line {line}"):
                labels.names += [clean_name(text)] if text.strip() else []


def _read_table(content: bytes, labels: Labels) -> None:
    complaint = "There is no header row with a name column. A plain list goes in a .txt file."
    table = read_table(content, complaint, lambda cells: cells.intersection(NAME))
    # Or else the header could be a tag called “label”, and those above it would be lost.
    require(
        len(table.header) > 1 or not table.has_title,
        f"Is “{table.header[0]}” the heading? If so, remove the rows above it. A plain list goes "
        "in a .txt file.",
    )
    name, description, parent = table.reader(*NAME), *map(table.reader, ("description", "parent"))
    for line, cells in table.rows:
        with labels.at(f"Line {line}"):
            [tag] = labels.nested([[*filter(None, [parent(cells)]), name(cells)]])
            require(len(description(cells)) <= MAX_DESCRIPTION, "The description is too long.")
            labels.names.append(tag)
            labels.descriptions[tag] = description(cells).replace("\0", "")


def starter_vocabulary() -> list[str]:
    return (settings.FIXTURES / "starter-vocabulary.txt").read_text(encoding="utf-8").splitlines()


def write(records: Iterable[Record], out: Output) -> None:
    rows = [["name", "description", "parent"]]
    for column in out.vocabulary.columns_in_use():
        name = out.vocabulary.names[column]
        rows.append([name, out.vocabulary.descriptions[column], "".join(out.lineage(name)[-2:-1])])
    with out.file("tags.csv") as file:
        file.write(csv_lines(rows))
