"""Add images to a project, in short transactions that are safe to repeat."""

import hashlib
import io
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Max

from tagloom.core.signals import send_on_commit
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.models import MAX_PATH_LENGTH, Gallery, Image, Picture
from tagloom.galleries.pictures import store_picture
from tagloom.galleries.signals import images_added
from tagloom.galleries.sources import Source, natural_order
from tagloom.projects.models import Project, Revision

MAX_FILE_BYTES = 250_000_000
CHUNK = 100

Result = TypeVar("Result")


@dataclass
class ImageReport:
    added: int = 0
    known: int = 0
    problems: list[str] = field(default_factory=list)

    def refuse(self, path: str, reason: str) -> None:
        printable = "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in path)
        self.problems.append(f"{printable}: left out, because {reason}.")


def add_images(
    project: Project,
    sources: Sequence[Source],
    report: ImageReport,
    advance: Callable[[int], object] = lambda count: None,
) -> None:
    """Add each readable file at the end of its gallery. `arrange` then puts them in order."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1) as pool:
        for start in range(0, len(sources), CHUNK):
            chunk = sources[start : start + CHUNK]
            _add_chunk(project, chunk, report, pool)
            advance(len(chunk))


def _add_chunk(
    project: Project, sources: Sequence[Source], report: ImageReport, pool: Executor
) -> None:
    def each(step: Callable[[Source], Result], some: Iterable[Source]) -> dict[Source, Result]:
        results = {}
        for source, future in [(source, pool.submit(step, source)) for source in some]:
            try:
                results[source] = future.result()
            except BadPictureError as error:
                report.refuse(source.path, str(error))
        return results

    digests = each(_digest, sources)
    stored = Picture.objects.in_bulk(digests.values(), field_name="digest")
    unstored = [source for source, digest in digests.items() if digest not in stored]
    new = each(lambda source: store_picture(_read(source, digests[source])), unstored)
    readable = {s: digest for s, digest in digests.items() if digest in stored or s in new}
    if readable:
        _insert(project, readable, list(new.values()), report)


def _digest(source: Source) -> str:
    if len(source.path) > MAX_PATH_LENGTH:
        raise BadPictureError(f"its path is longer than {MAX_PATH_LENGTH} characters")
    if any(c < " " or "\ud800" <= c <= "\udfff" for c in source.path):
        raise BadPictureError("its name is not valid text; rename it")
    return hashlib.sha256(_read(source)).hexdigest()


def _read(source: Source, digest: str | None = None) -> bytes:
    try:
        with source.open() as file:
            if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
                raise BadPictureError(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
            file.seek(0)
            content = file.read()
    except OSError as error:
        raise BadPictureError(f"it cannot be read ({error.strerror})") from error
    if digest and hashlib.sha256(content).hexdigest() != digest:
        raise BadPictureError("it was still being written")
    return content


@transaction.atomic
def _insert(
    project: Project, digests: dict[Source, str], pictures: list[Picture], report: ImageReport
) -> None:
    Revision.lock(project.pk)
    Picture.objects.bulk_create(sorted(pictures, key=str), ignore_conflicts=True)
    saved = Picture.objects.in_bulk(digests.values(), field_name="digest")
    present = project.images.filter(key__in=[source.key for source in digests])
    picture_at = dict(present.values_list("key", "picture"))

    galleries: dict[str, Gallery] = {}
    next_position: dict[str, int] = {}
    images = []
    for source, digest in digests.items():
        if source.key in picture_at:
            if picture_at[source.key] == saved[digest].pk:
                report.known += 1
            else:
                report.refuse(source.path, "the project has a different picture at this path")
            continue
        if source.gallery not in galleries:
            gallery = galleries[source.gallery] = project.galleries.get_or_create(
                name=source.gallery
            )[0]
            next_position[source.gallery] = (
                gallery.images.aggregate(n=Max("position", default=-1))["n"] + 1
            )
        images.append(
            Image(
                project=project,
                gallery=galleries[source.gallery],
                picture=saved[digest],
                path=source.path,
                key=source.key,
                position=next_position[source.gallery],
            )
        )
        next_position[source.gallery] += 1
        picture_at[source.key] = saved[digest].pk
    if images:
        report.added += len(Image.objects.bulk_create(images))
        send_on_commit(images_added, project_id=project.pk)


def arrange(gallery: Gallery) -> None:
    """Order by capture time where every image has one, and otherwise by name."""
    rows: list[Any] = list(
        gallery.images.values_list("pk", "key", "picture__captured_at", "position")
    )
    rows.sort(key=lambda row: natural_order(row[1]))
    if all(row[2] for row in rows):
        rows.sort(key=lambda row: row[2])
    moved = [Image(pk=row[0], position=n) for n, row in enumerate(rows) if row[3] != n]
    for start in range(0, len(moved), CHUNK):
        with transaction.atomic():
            Revision.lock(gallery.project_id).advance("order")
            Image.objects.bulk_update(moved[start : start + CHUNK], ["position"])
