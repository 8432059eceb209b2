"""Which images a person may be given, by places, priorities and assignments."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from django.db.models import (
    Exists,
    F,
    Func,
    IntegerField,
    OuterRef,
    QuerySet,
    Subquery,
)
from django.db.models.functions import Greatest

from tagloom.annotations.models import Purpose, Submission
from tagloom.core.caches import RevisionCache
from tagloom.core.sql import prepared
from tagloom.dispatch.models import Lease, Skip
from tagloom.galleries.models import Assignment, Gallery, Image
from tagloom.projects.models import Revision
from tagloom.users.models import User


def _count(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.values(n=Func("pk", function="COUNT", output_field=IntegerField())))


def unsubmitted(project_id: int, user_id: int) -> QuerySet[Image]:
    own = Submission.objects.filter(image=OuterRef("pk"), user=user_id, superseded=None)
    return Image.objects.filter(~Exists(own.exclude(purpose=Purpose.BARRED)), project=project_id)


def untouched(project_id: int, user_id: int) -> QuerySet[Image]:
    """The images that the person has not submitted, skipped or been given."""
    here = {"image": OuterRef("pk"), "user": user_id}
    return unsubmitted(project_id, user_id).filter(
        ~Exists(Skip.objects.filter(**here)), ~Exists(Lease.objects.filter(**here))
    )


def left_for(project_id: int, user_id: int) -> QuerySet[Image]:
    """The open images that the person holds or may yet be given."""
    assigned = Assignment.in_force().filter(gallery=OuterRef("gallery"))
    return unsubmitted(project_id, user_id).filter(
        ~Exists(Skip.objects.filter(image=OuterRef("pk"), user=user_id)),
        ~Exists(assigned) | Exists(assigned.filter(user=user_id)),
        finished=False,
    )


def free_for(project_id: int, user_id: int, first_places: int) -> QuerySet[Image]:
    leased = _count(Lease.objects.filter(image=OuterRef("pk")))
    room = Greatest(first_places - F("submitted"), 1)  # as in `Rules.room`
    images = untouched(project_id, user_id).filter(finished=False)
    return images.alias(leased=leased).filter(leased__lt=room)


class Tier(NamedTuple):
    """Galleries of one priority, that are the person's `own` or nobody's. With None, all."""

    priority: int
    own: bool | None


_plans = RevisionCache[tuple[list[int], bool]](size=64)


def tiers(revision: Revision, user: User) -> Iterator[Tier]:
    """The person's own first, and higher priorities before lower."""

    def read(_: object) -> tuple[list[int], bool]:
        galleries = Gallery.objects.filter(project=revision.pk)
        priorities = {0, *galleries.values_list("priority", flat=True).distinct()}
        return sorted(priorities, reverse=True), galleries.exclude(assignments=None).exists()

    priorities, any_assigned = _plans.get(revision.pk, revision.rules, read)
    if len(priorities) == 1 and not any_assigned:
        yield Tier(0, None)
        return
    for own, priority in product((True, False), priorities):
        if _any_gallery(revision.pk, user.pk, priority, own=own):
            yield Tier(priority, own)


def _galleries(project_id: int, user_id: int, priority: int, own: bool) -> QuerySet[Gallery]:
    assigned = Assignment.in_force().filter(gallery=OuterRef("pk"))
    whose = Exists(assigned.filter(user=user_id)) if own else ~Exists(assigned)
    unfinished = Image.objects.filter(project=project_id, gallery=OuterRef("pk"), finished=False)
    return Gallery.objects.filter(whose, Exists(unfinished), project=project_id, priority=priority)


@prepared
def _any_gallery(
    project_id: int, user_id: int, priority: int, *, own: bool
) -> QuerySet[Gallery, int]:
    return _galleries(project_id, user_id, priority, own).values_list("pk", flat=True)[:1]


def free_in_tier(
    project_id: int, user_id: int, priority: int, own: bool | None, places: int
) -> QuerySet[Image]:
    free = free_for(project_id, user_id, places)
    if own is None:
        return free
    return free.filter(gallery__in=_galleries(project_id, user_id, priority, own))
