"""Add images to a project, in short transactions that are safe to repeat."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Max, QuerySet

from tagloom.core.chunks import batched
from tagloom.core.signals import send_on_commit
from tagloom.core.sql import prepared, update_each
from tagloom.core.storage import saving_together
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.models import Gallery, Image, Picture
from tagloom.galleries.pictures import THREADS, digest_of, save_pictures, store_picture
from tagloom.galleries.reports import ImageReport
from tagloom.galleries.signals import images_added
from tagloom.galleries.sources import Source, check_path, natural_order
from tagloom.projects.models import Project, Revision

Result = TypeVar("Result")

MAX_FILE_BYTES = 250_000_000
TINY_BYTES = 50_000
CHUNK = 100
CHANGED = "the project has a different picture at this path"


def add_images(
    project: Project,
    sources: Sequence[Source],
    report: ImageReport,
    advance: Callable[[int], object] = lambda count: None,
) -> None:
    """Add each readable file at the end of its gallery. `arrange` then puts them in order."""
    for chunk in batched(sources, CHUNK):
        if pictures := _store(project, chunk, report):
            _insert(project, {each: pictures[each] for each in chunk if each in pictures}, report)
        advance(len(chunk))


def _store(
    project: Project, sources: Sequence[Source], report: ImageReport
) -> dict[Source, Picture]:
    """Read each file once, and decode those that the installation does not have.

    Threads take remote reads and larger pictures. They would only slow down the rest.
    """
    pictures: dict[Source, Picture] = {}
    taken = set(_at_paths(project, sources).values_list("key", flat=True))

    def start(on_a_thread: bool) -> Callable[..., Future[Any]]:
        return pool.submit if on_a_thread else _done_here

    def start_storing() -> Iterator[tuple[Source, Future[Picture]]]:
        reads = ((each, start(each.is_remote)(_read, each)) for each in sources)
        for source, (content, digest) in _outcomes(reads, report):
            if stored := _with_digest(digest):
                pictures[source] = stored[0]
            elif source.key in taken:  # and nothing of it is to be kept
                report.refuse(source.path, CHANGED)
            else:
                is_large = len(content) > TINY_BYTES
                yield source, start(is_large)(store_picture, content, digest, save)

    with saving_together() as save, ThreadPoolExecutor(THREADS) as pool:
        pictures.update(_outcomes(start_storing(), report))
    return pictures


def _outcomes(
    steps: Iterable[tuple[Source, Future[Result]]], report: ImageReport
) -> Iterator[tuple[Source, Result]]:
    """Take steps only a little ahead of their results, so that few files are in memory."""
    rest = iter(steps)
    started = deque(islice(rest, THREADS))
    while started:
        started.extend(islice(rest, 1))
        source, step = started.popleft()
        try:
            yield source, step.result()
        except BadPictureError as error:
            report.refuse(source.path, str(error))


def _done_here(step: Callable[..., Result], *arguments: object) -> Future[Result]:
    outcome: Future[Result] = Future()
    try:
        outcome.set_result(step(*arguments))
    except BadPictureError as error:
        outcome.set_exception(error)
    return outcome


def _read(source: Source) -> tuple[bytes, str]:
    check_path(source.path)
    content = source.read(MAX_FILE_BYTES)
    return content, digest_of(content)


@prepared
def _with_digest(digest: str) -> QuerySet[Picture]:
    return Picture.objects.filter(digest=digest)


def _at_paths(project: Project, sources: Iterable[Source]) -> QuerySet[Image]:
    return Image.with_deleted.filter(project=project, key__in=[each.key for each in sources])


@transaction.atomic
def _insert(project: Project, pictures: dict[Source, Picture], report: ImageReport) -> None:
    Revision.lock(project.pk)
    picture_ids = save_pictures(pictures.values())
    known = {image.key: image for image in _at_paths(project, pictures)}
    ends: dict[str, tuple[Gallery, int]] = {}
    images = []
    for source, picture in pictures.items():
        picture_id = picture_ids.get(picture.digest)
        if picture_id is None:
            report.refuse(source.path, "it was purged during the import; import it again")
        elif not (image := known.get(source.key)):
            gallery, position = ends.get(source.gallery) or _end_of(project, source.gallery)
            ends[source.gallery] = gallery, position + 1
            image = known[source.key] = Image(
                project_id=project.pk,
                gallery_id=gallery.pk,
                picture_id=picture_id,
                path=source.path,
                key=source.key,
                position=position,
            )
            image.time_ms, image.start_ms, image.end_ms = source.times or (None, None, None)
            images.append(image)
        elif image.picture_id != picture_id:
            report.refuse(source.path, CHANGED)
        elif image.deleted_at:
            report.refuse(source.path, "it is in the project's bin; restore or purge it there")
        else:
            report.known += 1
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
    moved = ((row[0], n) for n, row in enumerate(rows) if row[3] != n)
    for chunk in batched(moved, 5 * CHUNK):
        with transaction.atomic():
            Revision.lock(gallery.project_id).advance("order")
            update_each(Image, "position", chunk)
