"""What each event says."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from tagloom.annotations.drafts import current_answers
from tagloom.annotations.models import Submission
from tagloom.annotations.results import names_with, results_of
from tagloom.annotations.signals import images_finished, work_submitted
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import KINDS, job_ended
from tagloom.jobs.models import Job
from tagloom.projects.models import Revision
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import Vocabulary, current_vocabulary
from tagloom.suggestions.registry import model_trained
from tagloom.webhooks.models import Event
from tagloom.webhooks.services import publish


def _tags(values: TagValues, vocabulary: Vocabulary) -> dict[str, list[str]]:
    return {
        "tags": names_with(True, values, vocabulary),
        "negative_tags": names_with(False, values, vocabulary),
    }


@receiver(work_submitted)
def tell_of_submission(revision: Revision, submission: Submission, **_: Any) -> None:
    def details() -> dict[str, Any]:
        vocabulary, image, user = current_vocabulary(revision.pk), submission.image, submission.user
        assert user
        about = {"id": submission.pk, "image": image.pk, "path": image.path, "user": user.username}
        counts = {"purpose": submission.purpose, "surplus": submission.surplus}
        return about | counts | _tags(current_answers(image.pk, user, vocabulary.rules), vocabulary)

    publish(revision, Event.SUBMISSION, details)


@receiver(images_finished)
def tell_of_finished_images(revision: Revision, image_ids: Sequence[int], **_: Any) -> None:
    def details() -> dict[str, Any]:
        results, vocabulary = results_of(image_ids), current_vocabulary(revision.pk)
        rows = Image.objects.filter(pk__in=image_ids).values("id", "path")
        return {"images": [dict(row) | _tags(results[row["id"]], vocabulary) for row in rows]}

    publish(revision, Event.FINISHED, details)


@receiver(model_trained)
def tell_of_model(project_id: int, method: str, **_: Any) -> None:
    publish(Revision.read(project_id), Event.TRAINED, lambda: {"method": method})


@receiver(job_ended)
def tell_of_job(job: Job, **_: Any) -> None:
    if not KINDS[job.kind].routine:
        details = {"id": job.pk, "kind": job.kind, "state": job.state, "error": job.error}
        publish(Revision.read(job.project_id), Event.JOB, details.copy)
