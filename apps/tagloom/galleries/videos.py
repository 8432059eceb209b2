"""Add a video to a project, as a gallery of its frames."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from tagloom.core.chunks import batched
from tagloom.engine.progress import Progress, between
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.models import Image, stored_name
from tagloom.galleries.reports import ImageReport
from tagloom.galleries.services import add_images
from tagloom.galleries.sources import Source, check_path
from tagloom.projects.models import Project

MAX_VIDEO_BYTES = 20 * 10**9
FRAMES_AT_ONCE = 20
SURVEYING = 0.75  # of the time


def add_video(
    project: Project, source: Source, every_ms: int | None, report: ImageReport, progress: Progress
) -> None:
    """Cut one frame from each shot, or with `every_ms`, frames at a fixed rate."""
    from tagloom.galleries import cutting  # OpenCV is large

    try:
        with _local_copy(source) as (file, digest):
            known = project.galleries.filter(name=source.key).exclude(video="").first()
            if known and known.video != digest:
                raise BadPictureError("the project has a different video at this path")
            if known:
                report.known += known.images.count()
                frames = Image.with_deleted.filter(gallery=known)
                if binned := frames.exclude(deleted_at=None).count():
                    report.complain(
                        f"{source.path}: frames that are in the project's bin are left out "
                        f"({binned:,}); restore them there."
                    )
                return
            preview = file.with_name("preview.webm")
            stretches = cutting.survey(file, preview, every_ms, between(progress, 0, SURVEYING))
            for version, path in (("original", file), ("preview", preview)):
                with path.open("rb") as content:
                    default_storage.save(stored_name(version, digest), File(content))
            sources = (
                Source(f"{source.path}/{at.time_ms:08}.jpg", partial(io.BytesIO, jpeg), at[1:])
                for at, jpeg in cutting.frames(file, stretches)
            )
            for number, some in enumerate(batched(sources, FRAMES_AT_ONCE)):
                between(progress, SURVEYING, 1)(number * FRAMES_AT_ONCE / len(stretches))
                add_images(project, some, report)
    except BadPictureError as error:
        report.refuse(source.path, str(error))
        return
    with transaction.atomic():  # last, so that an interrupted import goes on when it is repeated
        project.galleries.filter(name=source.key).update(video=digest)


@contextmanager
def _local_copy(source: Source) -> Iterator[tuple[Path, str]]:
    check_path(source.path)
    with TemporaryDirectory() as folder:
        file, digest = Path(folder, "video"), hashlib.sha256()
        with file.open("wb") as copy:
            for block in source.blocks(MAX_VIDEO_BYTES):
                digest.update(block)
                copy.write(block)
        yield file, digest.hexdigest()
