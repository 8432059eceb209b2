"""Open Images: a row for each image and tag. A missing row is unknown, so no image is finished."""

import re
from collections.abc import Iterable, Iterator, Mapping

from tagloom.core.chunks import batched
from tagloom.core.spreadsheets import csv_lines, unguard
from tagloom.core.validation import require
from tagloom.exchange import values
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import LabelRow, Labels, Record
from tagloom.exchange.tables import Table, layouts
from tagloom.galleries.decoding import SUFFIXES
from tagloom.galleries.sources import split_suffix

CLASSES = "class-descriptions.csv"
CLASS_ID = re.compile(r"/[a-z]/\w+")


def is_class_file(name: str) -> bool:
    return "class-descriptions" in name.lower()


def read_classes(content: bytes) -> dict[str, str]:
    """Display names by id. Older releases have no header."""
    for read in layouts(content):
        classes = {}
        for _, row in read(False):
            cells = [cell.strip() for cell in row if cell.strip()]
            if len(cells) > 1 and (ids := list(filter(CLASS_ID.fullmatch, cells))):
                cells.remove(ids[0])
                classes[ids[0]] = unguard(cells[0])
        if classes:
            return classes
    return {}


def read(table: Table, labels: Labels, classes: Mapping[str, str]) -> None:
    image, label, source, confidence = map(
        table.reader, ("imageid", "labelname", "source", "confidence")
    )
    rows: dict[str, LabelRow] = {}
    for line, cells in table.rows:
        name = classes.get(label(cells), label(cells))
        require(
            label(cells) in classes or not CLASS_ID.fullmatch(name),
            f"Line {line}: “{name}” is a class's id. Give {CLASSES} too, with its name in it.",
        )
        if (row := rows.get(image(cells))) is None:
            file = (
                image(cells) if split_suffix(image(cells))[1] in SUFFIXES else f"{image(cells)}.jpg"
            )
            row = rows[image(cells)] = LabelRow(f"Line {line}", file, finishes=False, loose=True)
        with labels.at(f"Line {line}"):
            require(name, "There is no LabelName.")
            value = values.score(confidence(cells) or 1)
            if source(cells).casefold() == "machine" or value not in (0, 1):
                row.predictions[name] = value
            else:
                (row.positive if value else row.negative).append(name)
    for row in rows.values():
        labels.add(row)


def _image_id(path: str) -> str:
    """Tools add “.jpg” to an id, so only that suffix is left out."""
    stem = path.removesuffix(".jpg")
    return path if split_suffix(stem)[1] in SUFFIXES else stem


def write(records: Iterable[Record], out: Output) -> None:
    classes = {name: f"/t/{number}" for number, name in enumerate(out.names, 1)}

    def rows() -> Iterator[list[object]]:
        yield ["ImageID", "Source", "LabelName", "Confidence", *["Split"] * out.split]
        for record in records:
            [results] = record.opinions
            given: list[tuple[str, str, float]] = [("verification", n, 1) for n in results.tags]
            given += [("verification", name, 0) for name in results.negative_tags]
            given += [("machine", name, min(p, 0.999)) for name, p in record.machine.items()]
            for source, name, value in given:
                label = classes.setdefault(name, f"/t/{len(classes) + 1}")
                yield [
                    _image_id(record.image.path),
                    source,
                    label,
                    value,
                    *[record.split] * out.split,
                ]

    with out.file("annotations.csv") as file:
        file.writelines(map(csv_lines, batched(rows(), 1000)))
    out.write(CLASSES, csv_lines((label, name) for name, label in classes.items()))
