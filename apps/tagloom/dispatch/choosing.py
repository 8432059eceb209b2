"""Choose a person's next open image: by priority and assignment, then in the project's order."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest
from django.utils import timezone

from tagloom.annotations.models import Purpose, Submission
from tagloom.annotations.rules import Rules, rules_at
from tagloom.core.caches import RevisionCache
from tagloom.core.sql import prepared
from tagloom.dispatch.models import Lease, Run, Skip
from tagloom.galleries.models import Assignment, Gallery, Image
from tagloom.projects.models import Revision, WorkOrder
from tagloom.users.models import User

RUN_LENGTH = 25
RUN_TIME = timedelta(minutes=30)  # after which a run no longer keeps others away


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
    assigned = Assignment.objects.filter(gallery=OuterRef("gallery"))
    return unsubmitted(project_id, user_id).filter(
        ~Exists(Skip.objects.filter(image=OuterRef("pk"), user=user_id)),
        ~Exists(assigned) | Exists(assigned.filter(user=user_id)),
        finished=False,
    )


def _free(project_id: int, user_id: int, first_places: int) -> QuerySet[Image]:
    leased = _count(Lease.objects.filter(image=OuterRef("pk")))
    room = Greatest(first_places - F("submitted"), 1)  # as in `Rules.room`
    images = untouched(project_id, user_id).filter(finished=False)
    return images.alias(leased=leased).filter(leased__lt=room)


@prepared
def _rest_of_run(project_id: int, user_id: int, rules: int, *, places: int) -> QuerySet[Image, int]:
    run = Run.objects.filter(project=project_id, user=user_id, rules=rules)
    start = Subquery(run.values("start"))
    rest = _free(project_id, user_id, places).filter(
        gallery=Subquery(run.values("gallery")),
        position__gte=start,
        position__lt=start + RUN_LENGTH,
    )
    return rest.order_by("gallery_id", "position").values_list("pk", flat=True)[:1]


def choose_image(revision: Revision, user: User) -> int | None:
    rules = rules_at(revision)
    in_runs = rules.project.work_order == WorkOrder.GALLERY
    # A change of the rules may have changed whose turn a gallery is, so it ends every run.
    if in_runs and (
        rest := _rest_of_run(revision.pk, user.pk, revision.rules, places=rules.first_places)
    ):
        return rest[0]
    run = Run.objects.filter(project=revision.pk, user=user).first()
    for tier in _tiers(revision, user):
        free = _free(revision.pk, user.pk, rules.first_places).filter(tier)
        if image := _start_of_run(free, run, rules, user) if in_runs else _by_rank(free, run):
            Run(
                pk=run.pk if run else None,
                project_id=revision.pk,
                user=user,
                gallery_id=image.gallery_id,
                start=image.position // RUN_LENGTH * RUN_LENGTH,
                rank=image.rank,
                rules=revision.rules,
                started_at=timezone.now(),
            ).save()
            return image.pk
    return None


_plans = RevisionCache[tuple[list[int], bool]](size=64)


def _tiers(revision: Revision, user: User) -> Iterator[Q]:
    """Conditions on the gallery: the person's own first, and higher priorities before lower."""
    galleries = Gallery.objects.filter(project=revision.pk)

    def read(_: object) -> tuple[list[int], bool]:
        priorities = {0, *galleries.values_list("priority", flat=True).distinct()}
        return sorted(priorities, reverse=True), galleries.exclude(assignments=None).exists()

    priorities, any_assigned = _plans.get(revision.pk, revision.rules, read)
    if len(priorities) == 1 and not any_assigned:
        yield Q()
        return
    assigned = Assignment.objects.filter(gallery=OuterRef("pk"))
    unfinished = Image.objects.filter(project=revision.pk, gallery=OuterRef("pk"), finished=False)
    for whose in (Exists(assigned.filter(user=user)), ~Exists(assigned)):
        for priority in priorities:
            tier = galleries.filter(whose, Exists(unfinished), priority=priority)
            if tier.exists():
                yield Q(gallery__in=tier)


def _by_rank(free: QuerySet[Image], run: Run | None) -> Image | None:
    """Going on from their last image spares passing over all that still wait for other people."""
    free = free.order_by("rank")
    promoted = free.filter(rank__lt=0).first()
    return promoted or (run and free.filter(rank__gt=run.rank).first()) or free.first()


def _start_of_run(free: QuerySet[Image], run: Run | None, rules: Rules, user: User) -> Image | None:
    """Go on where they were if possible, in a stretch that has no more people than places."""
    others = Run.objects.filter(
        gallery=OuterRef("gallery"),
        start=OuterRef("position") / RUN_LENGTH * RUN_LENGTH,
        started_at__gt=timezone.now() - RUN_TIME,
    ).exclude(user=user)
    free = free.order_by("gallery_id", "position")
    quiet = free.alias(people=_count(others)).filter(people__lt=rules.first_places)
    choices = [quiet, free]  # when everything left is in someone's run, share one
    if run:
        onward = quiet.filter(gallery=run.gallery_id, position__gte=run.start)
        choices = [onward, quiet.filter(gallery__gt=run.gallery_id), *choices]
    return next(filter(None, (choice.first() for choice in choices)), None)
