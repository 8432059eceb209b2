"""When to train: after a tag reaches the threshold, or after enough new answers."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db.models import Count
from django.dispatch import receiver
from django.utils import timezone

from tagloom.annotations.models import ResultingTag
from tagloom.annotations.signals import results_changed
from tagloom.galleries.signals import images_added
from tagloom.jobs.kinds import Kind, job_ended
from tagloom.jobs.models import Job, State
from tagloom.jobs.services import enqueue, latest
from tagloom.projects.models import Revision
from tagloom.projects.signals import project_changed, vocabulary_changed
from tagloom.suggestions import cooccurrence, fused_training
from tagloom.suggestions.training import STORED_METHODS, embed_tags, preannotate, retrain

# Enough is a share of what the model has seen, so that the cost of each answer stays constant.
ENOUGH_SHARE = 0.1
ENOUGH_AT_LEAST = 5

# A job rests this many times as long as it ran, which keeps it to a small part of one core.
REST = 7
MAX_REST = timedelta(minutes=30)
REST_AFTER_FAILURE = timedelta(minutes=1)


@receiver(results_changed)
def retrain_after_answers(project_id: int, tag_ids: Collection[int], **_: Any) -> None:
    if _is_due(project_id, tag_ids):
        last = latest(retrain, project_id)
        # A running job is checked again when it ends, so one at a time is always enough.
        if last is None or not last.is_active:
            enqueue(retrain, project_id, _rest_after(last))


@receiver(job_ended)
def follow_retraining(job: Job, **_: Any) -> None:
    if job.kind != retrain.name or job.state != State.DONE:
        return
    if job.project.preannotation_method in STORED_METHODS:
        _queue_unless_failing(preannotate, job.project_id)
    job.project.refresh_from_db()
    if fused_training.lacks_features(job.project):  # they arrived while it ran
        enqueue(retrain, job.project_id, _rest_after(job))
    retrain_after_answers(job.project_id, list(job.project.tags.values_list("pk", flat=True)))


@receiver(images_added)
def preannotate_new_images(project_id: int, **_: Any) -> None:
    enqueue(preannotate, project_id)


@receiver(vocabulary_changed)
def embed_new_tags(project_id: int, **_: Any) -> None:
    enqueue(embed_tags, project_id)


@receiver(project_changed)
def follow_settings(project_id: int, **_: Any) -> None:
    for kind in (embed_tags, retrain, preannotate):
        enqueue(kind, project_id)


def _is_due(project_id: int, tag_ids: Collection[int]) -> bool:
    revision = Revision.read(project_id)
    model = cooccurrence.current(revision)
    changed = revision.results - (model.results_revision if model else 0)
    if changed >= max(ENOUGH_AT_LEAST, ENOUGH_SHARE * (model.images if model else 0)):
        return True
    outside = set(tag_ids).difference(model.rbm_tag_ids.tolist() if model else [])
    if not (changed and outside):
        return False
    uses = ResultingTag.objects.filter(tag__in=outside, present=True).values_list("tag")
    return any(count >= revision.project.rbm_threshold for _, count in uses.annotate(Count("tag")))


def _queue_unless_failing(kind: Kind, project_id: int) -> None:
    """More answers will not mend a failed download. The manager retries that."""
    last = latest(kind, project_id)
    if last is None or last.state != State.FAILED:
        enqueue(kind, project_id, _rest_after(last))


def _rest_after(job: Job | None) -> timedelta:
    if not (job and job.started_at and job.ended_at):
        return timedelta()
    rest = min(REST * (job.ended_at - job.started_at), MAX_REST)
    if job.state == State.FAILED:
        rest = max(rest, REST_AFTER_FAILURE)
    return max(job.ended_at + rest - timezone.now(), timedelta())
