"""Count votes again, after a change to what they amount to."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver

from tagloom.annotations.models import Answer, Decision, Purpose, Submission, Sweep
from tagloom.annotations.results import derive_results
from tagloom.annotations.signals import images_reopened
from tagloom.core.chunks import batched
from tagloom.core.signals import send_on_commit
from tagloom.dispatch.leases import fill_places
from tagloom.dispatch.models import Lease
from tagloom.jobs.kinds import Progress, job
from tagloom.jobs.runner import start
from tagloom.projects.models import Project, Revision
from tagloom.projects.signals import project_changed, results_outdated

QUICK = 1000  # changes so far, which bounds the labelled images


@job("Count the votes again", must_finish=True)
def recount(
    project: Project, progress: Progress, tag_ids: Sequence[int] = (), user_id: int = 0
) -> None:
    outdated, done = _outdated(project, tag_ids, user_id), 0
    for chunk in batched(outdated, 100):
        progress.report("Counting", done / len(outdated))
        counted = project.images.filter(pk__in=chunk, revision__gt=0)
        image_ids = list(counted.values_list("pk", flat=True))
        with transaction.atomic():
            revision = Revision.lock(project.pk)
            derive_results(revision, image_ids)
            over = Lease.objects.filter(image__in=image_ids, image__finished=True)
            over.filter(purpose=Purpose.WORK).delete()
            fill_places(revision, image_ids)
        done += len(chunk)
    send_on_commit(project_changed, project_id=project.pk)  # the models follow


def _outdated(project: Project, tag_ids: Sequence[int], user_id: int) -> list[int]:
    sources: list[QuerySet[Any]]
    if tag_ids:
        sources = [model.objects.filter(tag__in=tag_ids) for model in (Answer, Decision)]
    elif user_id:
        sweeps = Sweep.objects.filter(project=project, user=user_id)
        submissions = Submission.objects.filter(project=project, user=user_id)
        sources = [submissions, Answer.objects.filter(sweep__in=sweeps)]
    else:
        return sorted(project.images.filter(revision__gt=0).values_list("pk", flat=True).iterator())
    return sorted(
        {pk for rows in sources for pk in rows.values_list("image", flat=True).iterator()}
    )


@receiver(results_outdated)
def start_recount(project_id: int, tag_ids: Sequence[int] = (), user_id: int = 0, **_: Any) -> None:
    if changes := Revision.read(project_id).results:
        start(recount, project_id, quick=changes <= QUICK, tag_ids=list(tag_ids), user_id=user_id)


@receiver(images_reopened)
@transaction.atomic
def use_surplus(revision: Revision, image_ids: list[int], **_: Any) -> None:
    """Whoever came too late for an image is not asked again, and may be the only one left."""
    fill_places(Revision.lock(revision.pk), image_ids)
