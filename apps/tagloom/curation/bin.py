"""Take a project out of the bin, or end for good what is in it."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from tagloom.annotations.credits import keep_credit
from tagloom.annotations.models import Answer, Submission
from tagloom.core.chunks import batched, id_chunks
from tagloom.core.storage import delete_folder, project_folder
from tagloom.core.validation import require
from tagloom.galleries.models import Gallery, Image, Picture, stored_name
from tagloom.galleries.pictures import RENDITIONS
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.jobs.models import Job
from tagloom.jobs.runner import start
from tagloom.projects.models import LogEntry, Project, Revision
from tagloom.projects.ownership import owned_models, rows_of
from tagloom.users.models import User

QUICK = 100  # images


def is_being_purged(project: Project) -> bool:
    return project.jobs.filter(kind=purge_project.name).exists()


@transaction.atomic
def restore_project(project: Project, by: User | None) -> None:
    Revision.lock(project.pk)
    require(not is_being_purged(project), "This project is being purged.")
    Project.with_deleted.filter(pk=project.pk).update(deleted_at=None)
    LogEntry.add(project.pk, by, "Restored the project")


def start_purging_project(project: Project) -> Job:
    return start(purge_project, project.pk, quick=rows_of(Image, project.pk).count() <= QUICK)


@transaction.atomic
def start_purging_images(project: Project, by: User | None) -> Job:
    count = rows_of(Image, project.pk).exclude(deleted_at=None).count()
    LogEntry.add(project.pk, by, f"Purged the bin: {count:,} images")
    return start(purge_images, project.pk, quick=count <= QUICK, until=timezone.now().isoformat())


@job("Purge deleted images", Lane.ERRAND)
def purge_images(project: Project, progress: Progress, until: str) -> None:
    _purge(project, rows_of(Image, project.pk).filter(deleted_at__lte=until), progress)


@job("Purge the project", Lane.ERRAND)
def purge_project(project: Project, progress: Progress) -> None:
    _purge(project, rows_of(Image, project.pk), progress)
    for model in reversed(owned_models()):
        if model not in (Project, Revision, Job):
            for ids in id_chunks(rows_of(model, project.pk), 500):
                model._base_manager.filter(pk__in=ids).delete()
    delete_folder(project_folder(project.pk))
    project.delete()


def _purge(project: Project, images: QuerySet[Image], progress: Progress) -> None:
    total, done, began = images.count(), 0, timezone.now()
    for image_ids in id_chunks(images, 50):
        progress.report("Purging", done / total)
        chunk, done = images.filter(pk__in=image_ids), done + len(image_ids)
        with transaction.atomic():
            Revision.lock(project.pk)
            pictures = list(chunk.values_list("picture", flat=True))
            keep_credit(project.pk, Submission.objects.filter(image__in=chunk))
            Answer.objects.filter(image__in=chunk).delete()  # or Django would load each of them
            chunk.delete()
            unused = _unused(Picture.objects.filter(pk__in=pictures), "picture")
            digests = list(unused.values_list("digest", flat=True))
            unused.delete()
        _delete_files(digests, ["original", *RENDITIONS], began)
    for galleries in batched(_unused(project.galleries.all(), "gallery")):
        with transaction.atomic():
            Revision.lock(project.pk)
            _unused(project.galleries.filter(pk__in=[g.pk for g in galleries]), "gallery").delete()
        videos = {gallery.video for gallery in galleries} - {""}
        kept = Gallery.objects.filter(video__in=videos).values_list("video", flat=True)
        _delete_files(videos.difference(kept), ["original", "preview"], began)


def _unused(rows: QuerySet[Any], field: str) -> QuerySet[Any]:
    return rows.filter(~Exists(Image.with_deleted.filter(**{field: OuterRef("pk")})))


def _delete_files(digests: Collection[str], versions: list[str], began: datetime) -> None:
    """A file that has been written since the purge began belongs to an import."""
    for name in (stored_name(version, digest) for digest in digests for version in versions):
        if default_storage.exists(name) and default_storage.get_modified_time(name) <= began:
            default_storage.delete(name)
