"""A project's resulting tags as CSV, a chunk at a time so that any size streams."""

import csv
import io
from collections.abc import Iterable, Iterator

from tagloom.annotations.results import names_with, results_of
from tagloom.exchange.cells import guard, join_tags
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import vocabulary_at

COLUMNS = ("file", "tags", "negative_tags", "gallery", "state")
CHUNK = 2000


def export_csv(project: Project) -> Iterator[bytes]:
    yield _lines([COLUMNS])
    images = project.images.order_by("pk").values_list("pk", "path", "gallery__name", "finished")
    last = 0
    while chunk := list(images.filter(pk__gt=last)[:CHUNK]):
        results = results_of([image_id for image_id, *_ in chunk])
        vocabulary = vocabulary_at(Revision.read(project.pk))
        yield _lines(
            (
                path,
                join_tags(names_with(True, results[image_id], vocabulary)),
                join_tags(names_with(False, results[image_id], vocabulary)),
                gallery,
                "finished" if finished else "open",
            )
            for image_id, path, gallery, finished in chunk
        )
        last = chunk[-1][0]


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(guard, row) for row in rows)
    return text.getvalue().encode()
