"""Tell the format of a file of labels, and read it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import orjson
from django.core.exceptions import ValidationError

from tagloom.core.validation import require
from tagloom.exchange.formats import (
    coco,
    cvat,
    imagefolder,
    label_studio,
    listed,
    long,
    open_images,
    vocabulary,
    wide,
)
from tagloom.exchange.labels import MISREADINGS, Labels, explain
from tagloom.exchange.tables import MAX_BYTES, as_text, plain, read_table
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.sources import Source

JSON = re.compile(rb'\[\s*\{|\{\s*"')


@contextmanager
def content_of(source: Source, labels: Labels, max_bytes: int = MAX_BYTES) -> Iterator[bytes]:
    """Give the file's content, and put its name before whatever is found wrong with it."""
    errors, notes, rows = len(labels.errors), len(labels.notes), len(labels.rows)
    try:
        content = source.read(max_bytes)
    except BadPictureError as error:
        raise ValidationError(f"{source.path}: {error}.") from error
    try:
        yield content
    except MISREADINGS as error:
        labels.errors.append(explain(error))
    for texts, first in ((labels.errors, errors), (labels.notes, notes)):
        texts[first:] = [f"{source.path}: {each}" for each in texts[first:]]
    for row in labels.rows[rows:] if rows else ():
        row.place = source.path if row.place == source.path else f"{source.path}, {row.place}"


def read_vocabulary(source: Source, labels: Labels) -> None:
    with content_of(source, labels, vocabulary.MAX_BYTES) as content:
        vocabulary.read(content, source.suffix, labels)


def read_label_files(files: Sequence[Source], labels: Labels) -> None:
    classes: dict[str, str] = {}
    for source in sorted(files, key=lambda each: not open_images.is_class_file(each.name)):
        with content_of(source, labels) as content:
            if open_images.is_class_file(source.name):
                classes |= open_images.read_classes(content)
            else:
                _read_any(content, source, labels, classes)


def _read_any(content: bytes, source: Source, labels: Labels, classes: dict[str, str]) -> None:
    start = content[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if source.suffix == ".jsonl":
        imagefolder.read(as_text(content), labels, source.folder)
    elif source.suffix == ".json" or JSON.match(start):
        parsed = orjson.loads(as_text(content))
        if isinstance(parsed, dict) and "categories" in parsed:
            coco.read(parsed, labels)
        else:
            is_tasks = isinstance(parsed, list) or "data" in parsed
            require(is_tasks, "This JSON is neither COCO's nor Label Studio's.")
            label_studio.read(parsed if isinstance(parsed, list) else [parsed], labels)
    elif label_studio.is_config(content):
        label_studio.read_config(content, labels)
    elif source.suffix == ".xml" or start.startswith(b"<?xml"):
        require(b"<annotations" in content[:5000], "This XML is not CVAT's.")
        cvat.read(content, labels)
    else:
        _read_any_table(content, labels, classes)


def _read_any_table(content: bytes, labels: Labels, classes: dict[str, str]) -> None:
    def has_file(cells: set[str]) -> bool:
        return not cells.isdisjoint(listed.FILE) and len(cells) > 1

    def is_known(cells: set[str]) -> bool:
        names_tags = has_file(cells) and not cells.isdisjoint((*listed.TAGS, *listed.ONE_TAG))
        return names_tags or "annotationid" in cells or {"imageid", "labelname"} <= cells

    complaint = "There is no header row with the columns file and tags."
    table = read_table(content, complaint, is_known, has_file)
    headings = {plain(each) for each in table.header if not each.startswith(wide.TAG)}
    if {"imageid", "labelname"} <= headings:
        open_images.read(table, labels, classes)
    elif "annotationid" in headings:
        label_studio.read_table(table, labels)
    elif headings.intersection(listed.TAGS):
        listed.read(table, labels)
    elif headings.intersection(listed.ONE_TAG):
        table.rows = list(table.rows)
        (long.read if long.is_long(table) else wide.read)(table, labels)
    else:
        wide.read(table, labels)


def read_test_files(source: Source) -> list[str]:
    """The files whose `split` column says “test”."""
    with content_of(source, labels := Labels()) as content:
        complaint = "There is no header row with the columns file and split."
        table = read_table(content, complaint, lambda c: "split" in c and c & set(listed.FILE))
        file, split = table.reader(table.best(listed.FILE)), table.reader("split")
        return [file(row) for _, row in table.rows if plain(split(row)) in ("test", "testing")]
    raise ValidationError(labels.errors)
