"""Find the labels among the files of a folder or an archive."""

from collections.abc import Callable, Collection, Sequence

import orjson

from tagloom.exchange.formats import cvat, imagefolder, sidecars
from tagloom.exchange.labels import Labels
from tagloom.exchange.reading import content_of, read_label_files
from tagloom.galleries.sources import Source

# An archive that Tagloom has exported names its files of labels in this one.
MANIFEST = "tagloom-export.json"
LABEL_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".xml")


def read_among(
    files: Sequence[Source], paths: Callable[[], Collection[str]], labels: Labels, *, named: bool
) -> None:
    """`paths` gives the project's pictures.

    Unless the files were `named` as holding labels, only those are read that can be nothing else.
    """
    manifests = [each for each in files if each.name == MANIFEST]
    tables = [each for each in files if each.suffix in LABEL_SUFFIXES]
    if manifests:
        exported = {path for each in manifests for path in _exported(each, labels)}
        tables = [each for each in tables if each.path in exported]
    elif not named:
        tables = [each for each in tables if each.name in (imagefolder.METADATA, cvat.ANNOTATIONS)]
    read_label_files(tables, labels)

    for suffix, read in ((".xmp", sidecars.read_xmp), (".txt", sidecars.read_text)):
        candidates = [each for each in files if each.suffix == suffix]
        pairs = sidecars.pair_up(candidates, paths()) if candidates else {}
        # A few notes beside photos are not their tags.
        pictures = sum(each.is_picture for each in files)
        if suffix == ".txt" and pairs and not (named or manifests or 2 * len(pairs) > pictures):
            labels.notes.append(
                f"Text files such as {next(iter(pairs.values())).path} were not read as tags, "
                "since few pictures have one. Give them as labels if they are."
            )
            continue
        for path, source in pairs.items():
            with content_of(source, labels, sidecars.MAX_BYTES) as content:
                read(content, source.path, path, labels)
    for source in files:
        path = source.key.removesuffix(sidecars.MACHINE_ENDING)
        if path != source.key and path in paths():
            with content_of(source, labels, sidecars.MAX_BYTES) as content:
                sidecars.read_machine_text(content, source.path, path, labels)


def _exported(manifest: Source, labels: Labels) -> list[str]:
    with content_of(manifest, labels, 100_000) as content:
        return [manifest.folder + name for name in orjson.loads(content)["labels"]]
    return []
