"""Finished images that are handed out again: hidden gold, and blind audits."""

import random

from django.db.models import Exists, OuterRef, QuerySet

from tagloom.annotations.models import Purpose, Submission
from tagloom.core.sql import prepared
from tagloom.dispatch.choosing import untouched
from tagloom.dispatch.models import Lease
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import Project
from tagloom.quality.practice import practice_images
from tagloom.users.models import User

# A newcomer gets gold three times as often, until there is enough to judge them by.
NEWCOMER_GOLD, NEWCOMER_FACTOR = 6, 3


@prepared
def _duties(project_id: int) -> QuerySet[Image, str]:
    images = Image.with_deleted.filter(project=project_id, duty__in=Duty.values)
    return images.values_list("duty", flat=True).distinct()


def duties(project_id: int) -> list[str]:
    return _duties(project_id)


def _never_submitted(project: Project, user: User, duty: Duty) -> QuerySet[Image]:
    own = Submission.objects.filter(image=OuterRef("pk"), user=user)
    return untouched(project.pk, user.pk).filter(~Exists(own), duty=duty)


def gold_if_due(project: Project, user: User) -> int | None:
    """By chance, so that nobody can count their way to the next one."""
    own = Submission.objects.filter(project=project, user=user, purpose=Purpose.GOLD)
    factor = NEWCOMER_FACTOR if own[:NEWCOMER_GOLD].count() < NEWCOMER_GOLD else 1
    if 100 * random.random() >= min(factor * project.gold_share, 50):
        return None
    hidden = _never_submitted(project, user, Duty.GOLD).exclude(pk__in=practice_images(project))
    return hidden.order_by("?").values_list("pk", flat=True).first()


def image_to_audit(project: Project, user: User) -> int | None:
    free = _never_submitted(project, user, Duty.AUDIT).filter(
        ~Exists(Lease.objects.filter(image=OuterRef("pk")))
    )
    return free.order_by("rank").values_list("pk", flat=True).first()
