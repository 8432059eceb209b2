"""Add images to a project, in short transactions that are safe to repeat."""

import hashlib
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from django.db import transaction
from django.db.models import Max

from tagloom.core.chunks import batched
from tagloom.core.signals import send_on_commit
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.models import MAX_PATH_LENGTH, Gallery, Image, Picture
from tagloom.galleries.pictures import store_picture
from tagloom.galleries.signals import images_added
from tagloom.galleries.sources import Source, is_plain, natural_order
from tagloom.projects.models import Project, Revision

MAX_FILE_BYTES = 250_000_000
MAX_PROBLEMS = 10_000
CHUNK = 100
THREADS = min(os.cpu_count() or 1, 8) + 2


@dataclass
class ImageReport:
    added: int = 0
    known: int = 0
    problems: list[str] = field(default_factory=list)

    def complain(self, text: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            shown = (c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text[:1500])
            self.problems.append("".join(shown))
        elif len(self.problems) == MAX_PROBLEMS:
            self.problems.append("There are more problems than can be listed.")

    def refuse(self, path: str, reason: str) -> None:
        self.complain(f"{path}: left out, because {reason}.")


def add_images(
    project: Project,
    sources: Sequence[Source],
    report: ImageReport,
    advance: Callable[[int], object] = lambda count: None,
) -> None:
    """Add each readable file at the end of its gallery. `arrange` then puts them in order."""
    with ThreadPoolExecutor(THREADS) as pool:
        for chunk in batched(sources, CHUNK):
            digests = _each(pool, _digest, chunk, report)
            stored = Picture.objects.in_bulk(digests.values(), field_name="digest")
            unstored = [source for source, digest in digests.items() if digest not in stored]
            new = _each(pool, lambda each: store_picture(read_source(each)), unstored, report)
            pictures = {s: stored[digest] for s, digest in digests.items() if digest in stored}
            if pictures := pictures | new:
                _insert(
                    project, {each: pictures[each] for each in chunk if each in pictures}, report
                )
            advance(len(chunk))


def _each(
    pool: ThreadPoolExecutor,
    step: Callable[[Source], Any],
    sources: list[Source],
    report: ImageReport,
) -> dict[Source, Any]:
    results = {}
    for source, future in [(source, pool.submit(step, source)) for source in sources]:
        try:
            results[source] = future.result()
        except BadPictureError as error:
            report.refuse(source.path, str(error))
    return results


def check_path(path: str) -> None:
    if len(path) > MAX_PATH_LENGTH:
        raise BadPictureError(f"its path is longer than {MAX_PATH_LENGTH} characters")
    if any(c < " " or "\ud800" <= c <= "\udfff" for c in path):
        raise BadPictureError("its name is not valid text; rename it")
    if not is_plain(path):
        raise BadPictureError("its path leads out of its folder")


def _digest(source: Source) -> str:
    check_path(source.path)
    return hashlib.sha256(read_source(source)).hexdigest()


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    try:
        with source.open() as file:
            yield file
    except (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadPictureError(f"it cannot be read ({cause})") from error


def read_source(source: Source) -> bytes:
    blocks = []
    with opened(source) as file:
        while block := file.read(1_000_000):
            blocks.append(block)
            if sum(map(len, blocks)) > MAX_FILE_BYTES:
                raise BadPictureError(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
    return b"".join(blocks)


def save_pictures(pictures: Sequence[Picture]) -> dict[str, Picture]:
    """By digest. Sorted, so that two imports of the same files cannot deadlock."""
    new = sorted((each for each in pictures if each.pk is None), key=str)
    Picture.objects.bulk_create(new, ignore_conflicts=True)
    return Picture.objects.in_bulk([each.digest for each in pictures], field_name="digest")


@transaction.atomic
def _insert(project: Project, pictures: dict[Source, Picture], report: ImageReport) -> None:
    Revision.lock(project.pk)
    saved = save_pictures(list(pictures.values()))
    present = Image.with_deleted.filter(project=project, key__in=[each.key for each in pictures])
    known = {image.key: image for image in present}
    ends: dict[str, tuple[Gallery, int]] = {}
    images = []
    for source, picture in pictures.items():
        if image := known.get(source.key):
            if image.picture_id != saved[picture.digest].pk:
                report.refuse(source.path, "the project has a different picture at this path")
            elif image.deleted_at:
                report.refuse(source.path, "it is in the project's bin; restore or purge it there")
            else:
                report.known += 1
            continue
        gallery, position = ends.get(source.gallery) or _end_of(project, source.gallery)
        ends[source.gallery] = gallery, position + 1
        image = known[source.key] = Image(
            project=project,
            gallery=gallery,
            picture=saved[picture.digest],
            path=source.path,
            key=source.key,
            position=position,
        )
        image.time_ms, image.start_ms, image.end_ms = source.times or (None, None, None)
        images.append(image)
    if images:
        report.added += len(Image.objects.bulk_create(images))
        send_on_commit(images_added, project_id=project.pk)


def _end_of(project: Project, name: str) -> tuple[Gallery, int]:
    gallery = project.galleries.get_or_create(name=name)[0]
    last = Image.with_deleted.filter(gallery=gallery).aggregate(at=Max("position", default=-1))
    return gallery, last["at"] + 1


def arrange(gallery: Gallery) -> None:
    """Order by capture time where every image has one, and otherwise by name."""
    images = Image.with_deleted.filter(gallery=gallery)
    rows: list[Any] = list(images.values_list("pk", "key", "picture__captured_at", "position"))
    rows.sort(key=lambda row: natural_order(row[1].rpartition("/")[2]))
    if all(row[2] for row in rows):
        rows.sort(key=lambda row: row[2])
    moved = (Image(pk=row[0], position=n) for n, row in enumerate(rows) if row[3] != n)
    for chunk in batched(moved, CHUNK):
        with transaction.atomic():
            Revision.lock(gallery.project_id).advance("order")
            Image.with_deleted.bulk_update(chunk, ["position"])
