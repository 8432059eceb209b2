"""Finished images that are handed out again: hidden gold, and blind audits."""

import random

from django.db.models import Exists, OuterRef, QuerySet

from tagloom.annotations.models import Purpose, Submission
from tagloom.core.sql import prepared
from tagloom.dispatch.availability import untouched
from tagloom.dispatch.models import Lease
from tagloom.engine.screening import FEWEST_IMAGES
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import Project
from tagloom.quality.practice import practice_images
from tagloom.quality.screening import is_proven
from tagloom.users.models import User

# A newcomer gets gold three times as often, until there is enough to judge them by.
# Someone who has proved that they look gets a third as much, where others see their images too.
NEWCOMER_GOLD, FACTOR = 6, 3


@prepared
def _duties(project_id: int) -> QuerySet[Image, str]:
    images = Image.with_deleted.filter(project=project_id, duty__in=Duty.values)
    return images.values_list("duty", flat=True).distinct()


def duties(project_id: int) -> list[str]:
    return _duties(project_id)


def _never_submitted(project: Project, user: User, duty: Duty) -> QuerySet[Image]:
    own = Submission.objects.filter(image=OuterRef("pk"), user=user)
    return untouched(project.pk, user.pk).filter(~Exists(own), duty=duty)


def gold_share_for(project: Project, user: User) -> float:
    """In percent."""
    own = Submission.objects.filter(project=project, user=user, purpose=Purpose.GOLD)
    done = own[:NEWCOMER_GOLD].count()
    if project.overlap > 1 and done >= FEWEST_IMAGES and is_proven(project.pk, user):
        return project.gold_share / FACTOR
    return min(FACTOR * project.gold_share, 50) if done < NEWCOMER_GOLD else project.gold_share


def gold_if_due(project: Project, user: User) -> int | None:
    """By chance, so that nobody can count their way to the next one."""
    if 100 * random.random() >= gold_share_for(project, user):
        return None
    hidden = _never_submitted(project, user, Duty.GOLD).exclude(pk__in=practice_images(project))
    return hidden.order_by("?").values_list("pk", flat=True).first()


def image_to_audit(project: Project, user: User) -> int | None:
    free = _never_submitted(project, user, Duty.AUDIT).filter(
        ~Exists(Lease.objects.filter(image=OuterRef("pk")))
    )
    return free.order_by("rank").values_list("pk", flat=True).first()
