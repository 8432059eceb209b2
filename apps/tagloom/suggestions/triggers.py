"""When to train: after a tag reaches the threshold, or after enough new answers."""

from collections.abc import Collection
from typing import Any

from django.db.models import Count
from django.dispatch import receiver

from tagloom.annotations.models import ResultingTag
from tagloom.annotations.signals import results_changed
from tagloom.galleries.signals import images_added
from tagloom.jobs.kinds import Kind, job_ended
from tagloom.jobs.models import Job, State
from tagloom.jobs.services import enqueue, enqueue_rested, latest, rest_after
from tagloom.projects.models import Project, Revision, WorkOrder
from tagloom.projects.signals import project_changed, vocabulary_changed
from tagloom.suggestions import cooccurrence, fused_training
from tagloom.suggestions.ranking import rank_images
from tagloom.suggestions.training import STORED_METHODS, embed_tags, preannotate, retrain

# Enough is a share of what the model has seen, so that the cost of each answer stays constant.
ENOUGH_SHARE = 0.1
ENOUGH_AT_LEAST = 5


@receiver(results_changed)
def retrain_after_answers(revision: Revision, tag_ids: Collection[int], **_: Any) -> None:
    if _is_due(revision, tag_ids):
        enqueue_rested(retrain, revision.pk)  # a running one is checked again when it ends


@receiver(job_ended)
def follow_retraining(job: Job, **_: Any) -> None:
    if job.kind != retrain.name or job.state != State.DONE:
        return
    if job.project.preannotation_method in STORED_METHODS:
        _queue_unless_failing(preannotate, job.project_id)
    if job.project.work_order == WorkOrder.INFORMATIVE:
        enqueue_rested(rank_images, job.project_id)
    job.project.refresh_from_db()
    if fused_training.lacks_features(job.project):  # they arrived while it ran
        enqueue(retrain, job.project_id, rest_after(job))
    tag_ids = list(job.project.tags.values_list("pk", flat=True))
    retrain_after_answers(Revision.read(job.project_id), tag_ids)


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
    project = Project.with_deleted.get(pk=project_id)
    promoted = project.images.filter(finished=False, rank__lt=0)
    if promoted.exists() != (project.work_order == WorkOrder.INFORMATIVE):
        enqueue(rank_images, project_id)


def _is_due(revision: Revision, tag_ids: Collection[int]) -> bool:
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
        enqueue(kind, project_id, rest_after(last))
