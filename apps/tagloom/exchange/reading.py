"""Find the labels among some files, tell their format, and read them."""

from collections.abc import Callable, Collection, Iterator, Sequence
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
    open_images,
    sidecars,
    vocabulary,
    wide,
)
from tagloom.exchange.labels import Labels
from tagloom.exchange.tables import MAX_BYTES, as_text, plain, read_table
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.reports import ImageReport
from tagloom.galleries.sources import Source

# An archive that Tagloom has exported names its files of labels in this one.
MANIFEST = "tagloom-export.json"
LABEL_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".xml")


@contextmanager
def _reading(source: Source, labels: Labels, max_bytes: int = MAX_BYTES) -> Iterator[bytes]:
    """Give the file's content, and put its name before whatever is found wrong with it."""
    first_error, first_row = len(labels.errors), len(labels.rows)
    try:
        content = source.read(max_bytes)
    except BadPictureError as error:
        raise ValidationError(f"{source.path}: {error}.") from error
    try:
        yield content
    except ValidationError as error:
        labels.errors[first_error:] = dict.fromkeys(labels.errors[first_error:] + error.messages)
    except (SyntaxError, ValueError, LookupError, TypeError, AttributeError) as error:
        labels.errors.append(f"It is damaged, or not in a format that is read here ({error}).")
    labels.errors[first_error:] = [f"{source.path}: {each}" for each in labels.errors[first_error:]]
    if first_row:
        for row in labels.rows[first_row:]:
            row.place = source.path if row.place == source.path else f"{source.path}, {row.place}"


def read_vocabulary(source: Source, labels: Labels) -> None:
    with _reading(source, labels, vocabulary.MAX_BYTES) as content:
        vocabulary.read(content, source.name, labels)


def read_label_files(files: Sequence[Source], labels: Labels) -> None:
    classes: dict[str, str] = {}
    for source in sorted(files, key=lambda each: not open_images.is_class_file(each.name)):
        with _reading(source, labels) as content:
            if open_images.is_class_file(source.name):
                classes |= open_images.read_classes(content)
            else:
                _read_any(content, source, labels, classes)


def _read_any(content: bytes, source: Source, labels: Labels, classes: dict[str, str]) -> None:
    start = content[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if source.suffix == ".jsonl":
        imagefolder.read(as_text(content), labels, source.path.removesuffix(source.name))
    elif source.suffix == ".json" or start.startswith((b"[{", b'{"', b"[\n", b"{\n")):
        parsed = orjson.loads(as_text(content))
        if isinstance(parsed, dict) and "categories" in parsed:
            coco.read(parsed, labels)
        else:
            is_tasks = isinstance(parsed, list) or "data" in parsed
            require(is_tasks, "This JSON is neither COCO's nor Label Studio's.")
            label_studio.read(parsed if isinstance(parsed, list) else [parsed], labels)
    elif source.suffix == ".xml" or start.startswith(b"<?xml"):
        require(b"<annotations" in content[:5000], "This XML is not CVAT's.")
        cvat.read(content, labels)
    else:
        _read_any_table(content, labels, classes)


def _read_any_table(content: bytes, labels: Labels, classes: dict[str, str]) -> None:
    def has_file(cells: set[str]) -> bool:
        return not cells.isdisjoint(listed.FILE)

    def is_known(cells: set[str]) -> bool:
        lists_tags = has_file(cells) and not cells.isdisjoint(listed.TAGS)
        return lists_tags or "annotationid" in cells or {"imageid", "labelname"} <= cells

    table = read_table(content, is_known) or read_table(
        content, lambda c: has_file(c) and len(c) > 1
    )
    require(table, "There is no header row with the columns file and tags.")
    assert table
    headings = {plain(each) for each in table.header if not each.startswith(wide.TAG)}
    if {"imageid", "labelname"} <= headings:
        open_images.read(table, labels, classes)
    elif "annotationid" in headings:
        label_studio.read_table(table, labels)
    elif headings.intersection(listed.TAGS):
        listed.read(table, labels)
    else:
        wide.read(table, labels)


def read_among(
    files: Sequence[Source],
    paths: Callable[[], Collection[str]],
    labels: Labels,
    report: ImageReport,
    *,
    named: bool,
) -> None:
    """Read the labels in a folder or an archive. `paths` gives the project's pictures.

    Unless it was `named` as holding labels, only those are read that can be nothing else.
    """
    exported = set()
    for source in (each for each in files if each.name == MANIFEST):
        with _reading(source, labels, 100_000) as content:
            exported |= {
                source.path.removesuffix(MANIFEST) + n for n in orjson.loads(content)["labels"]
            }
    is_export = any(each.name == MANIFEST for each in files)
    tables = [each for each in files if each.suffix in LABEL_SUFFIXES and each.name != MANIFEST]
    if is_export:
        tables = [each for each in tables if each.path in exported]
    elif not named:
        tables = [each for each in tables if each.name in (imagefolder.METADATA, cvat.ANNOTATIONS)]
    read_label_files(tables, labels)

    for suffix, read in ((".xmp", sidecars.read_xmp), (".txt", sidecars.read_text)):
        candidates = [each for each in files if each.suffix == suffix]
        pairs = sidecars.pair_up(candidates, paths() if candidates else ())
        # A few notes beside photos are not their tags.
        pictures = sum(each.is_picture for each in files)
        if suffix == ".txt" and pairs and not (named or is_export or 2 * len(pairs) > pictures):
            report.complain(
                f"Text files such as {next(iter(pairs.values())).path} were not read as tags, "
                "since few pictures have one. Give them as labels if they are."
            )
            continue
        for path, source in pairs.items():
            with _reading(source, labels, sidecars.MAX_BYTES) as content:
                read(content, source.path, path, labels)


def read_test_files(source: Source) -> list[str]:
    """The files whose `split` column says “test”."""
    labels, files = Labels(), []
    with _reading(source, labels) as content:
        table = read_table(content, lambda cells: {"file", "split"} <= cells)
        require(table, "There is no header row with the columns file and split.")
        assert table
        file, split = table.reader("file"), table.reader("split")
        files = [file(cells) for _, cells in table.rows if split(cells).casefold() == "test"]
    if labels.errors:
        raise ValidationError(labels.errors)
    return files
