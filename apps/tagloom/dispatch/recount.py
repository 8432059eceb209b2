"""Count a whole project's votes again, after a change to what they amount to."""

from typing import Any

from django.db import transaction
from django.dispatch import receiver

from tagloom.annotations.models import Purpose
from tagloom.annotations.results import derive_results
from tagloom.annotations.signals import images_reopened
from tagloom.core.chunks import id_chunks
from tagloom.core.signals import send_on_commit
from tagloom.dispatch.leases import fill_places
from tagloom.dispatch.models import Lease
from tagloom.jobs.kinds import Progress, job
from tagloom.jobs.runner import start
from tagloom.projects.models import Project, Revision
from tagloom.projects.signals import project_changed, results_outdated

QUICK = 1000  # changes so far, which bounds the labelled images


@job("Count the votes again", must_finish=True)
def recount(project: Project, progress: Progress) -> None:
    images = project.images.filter(revision__gt=0)
    total, done = images.count(), 0
    for image_ids in id_chunks(images, 100):
        progress.report("Counting", done / max(total, done + 1))
        with transaction.atomic():
            revision = Revision.lock(project.pk)
            derive_results(revision, image_ids)
            over = Lease.objects.filter(image__in=image_ids, image__finished=True)
            over.filter(purpose=Purpose.WORK).delete()
            fill_places(revision, image_ids)
        done += len(image_ids)
    send_on_commit(project_changed, project_id=project.pk)  # the models follow


@receiver(results_outdated)
def start_recount(project_id: int, **_: Any) -> None:
    if changes := Revision.read(project_id).results:
        start(recount, project_id, quick=changes <= QUICK)


@receiver(images_reopened)
@transaction.atomic
def use_surplus(revision: Revision, image_ids: list[int], **_: Any) -> None:
    """Whoever came too late for an image is not asked again, and may be the only one left."""
    fill_places(Revision.lock(revision.pk), image_ids)
