"""Reviewers' final words."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from tagloom.annotations.models import Decision
from tagloom.annotations.results import derive_results
from tagloom.projects.models import Revision
from tagloom.projects.tag_rules import TagValues
from tagloom.users.models import User


@transaction.atomic
def decide(
    project_id: int,
    image_ids: Iterable[int],
    values: TagValues,
    by: User | None,
    comment: str = "",
    message_id: UUID | None = None,
) -> list[Decision]:
    revision, image_ids = Revision.lock(project_id), list(image_ids)
    if message_id and Decision.objects.filter(image__in=image_ids, message_id=message_id):
        return []
    decisions = Decision.objects.bulk_create(
        Decision(
            image_id=image_id,
            tag_id=tag_id,
            value=value,
            user=by,
            comment=comment,
            message_id=message_id,
        )
        for image_id in image_ids
        for tag_id, value in values.items()
    )
    derive_results(revision, image_ids)
    return decisions


@transaction.atomic
def withdraw(project_id: int, decisions: QuerySet[Decision]) -> None:
    """They stay in the history, and whatever they overruled stands again."""
    revision, standing = Revision.lock(project_id), decisions.filter(withdrawn_at=None)
    image_ids = set(standing.values_list("image", flat=True))
    standing.update(withdrawn_at=timezone.now())
    derive_results(revision, image_ids)
