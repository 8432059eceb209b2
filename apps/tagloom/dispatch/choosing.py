"""Choose a person's next open image: tier by tier, in the project's order of work."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import Literal

from django.db.models import (
    BigIntegerField,
    Count,
    Expression,
    ExpressionWrapper,
    F,
    Q,
    QuerySet,
    Subquery,
)
from django.utils import timezone

from tagloom.annotations.rules import Rules, rules_at
from tagloom.core.sql import insert, prepared, update_rows
from tagloom.dispatch.availability import Tier, free_for, free_in_tier, tiers
from tagloom.dispatch.models import Run
from tagloom.galleries.models import Image
from tagloom.projects.models import Revision, WorkOrder
from tagloom.users.models import User

RUN_LENGTH = 25
RUN_TIME = timedelta(minutes=30)  # after which a run no longer keeps others away


@prepared
def _rest_of_run(project_id: int, user_id: int, rules: int, *, places: int) -> QuerySet[Image, int]:
    run = Run.objects.filter(project=project_id, user=user_id, rules=rules)
    start = Subquery(run.values("start"))
    rest = free_for(project_id, user_id, places).filter(
        gallery=Subquery(run.values("gallery")),
        position__gte=start,
        position__lt=start + RUN_LENGTH,
    )
    return rest.order_by("gallery_id", "position").values_list("pk", flat=True)[:1]


@prepared
def _own_run(project_id: int, user_id: int) -> QuerySet[Run]:
    return Run.objects.filter(project=project_id, user=user_id)


def choose_image(revision: Revision, user: User) -> int | None:
    rules = rules_at(revision)
    in_runs = rules.project.work_order == WorkOrder.GALLERY
    # A change of the rules may have changed whose turn a gallery is, so it ends every run.
    if in_runs and (
        rest := _rest_of_run(revision.pk, user.pk, revision.rules, places=rules.first_places)
    ):
        return rest[0]
    run = next(iter(_own_run(revision.pk, user.pk)), None)
    for tier in tiers(revision, user):
        choices = (_by_place if in_runs else _by_rank)(rules, user, tier, run)
        if image := next(chain.from_iterable(choices), None):
            new = {
                "gallery_id": image.gallery_id,
                "start": image.position // RUN_LENGTH * RUN_LENGTH,
                "rank": image.rank,
                "rules": revision.rules,
                "started_at": timezone.now(),
            }
            if run:
                update_rows(Run, [run.pk], **new)
            else:
                insert(Run(project_id=revision.pk, user_id=user.pk, **new))
            return image.pk
    return None


@prepared
def _first_by_rank(
    project_id: int,
    user_id: int,
    priority: int,
    rank: float,
    *,
    own: bool | None,
    places: int,
    side: str,
) -> QuerySet[Image]:
    free = free_in_tier(project_id, user_id, priority, own, places)
    return free.filter(**{f"rank__{side}": rank}).order_by("rank")[:1]


def _by_rank(rules: Rules, user: User, tier: Tier, run: Run | None) -> Iterator[list[Image]]:
    """Going on from their last image spares passing over all that still wait for other people."""
    first = partial(
        _first_by_rank,
        rules.project.pk,
        user.pk,
        tier.priority,
        own=tier.own,
        places=rules.first_places,
    )
    yield first(0, side="lt")  # the promoted ones
    if run:
        yield first(run.rank, side="gt")
    yield first(0, side="gte")


@prepared
def _first_by_place(
    project_id: int,
    user_id: int,
    priority: int,
    since: datetime,
    gallery_id: int,
    position: int,
    *,
    own: bool | None,
    places: int,
    where: Literal["onward", "later", "shared"],
) -> QuerySet[Image]:
    free = free_in_tier(project_id, user_id, priority, own, places)
    if where != "shared":
        others = Run.objects.filter(project=project_id, started_at__gt=since).exclude(user=user_id)
        stretches = others.values(stretch=_stretch("start")).alias(people=Count("pk"))
        # Worked out once, and tested first: a crowd's stretches are many images to pass over.
        full = stretches.filter(people__gte=places).values("stretch")
        free = free.alias(stretch=_stretch("position")).exclude(stretch__in=full)
        onward = Q(gallery=gallery_id, position__gte=position)
        free = free.filter(onward if where == "onward" else Q(gallery__gt=gallery_id))
    return free.order_by("gallery_id", "position")[:1]


def _stretch(position: str) -> Expression:
    number = F("gallery_id") * 2**27 + F(position) / RUN_LENGTH
    return ExpressionWrapper(number, BigIntegerField())


def _by_place(rules: Rules, user: User, tier: Tier, run: Run | None) -> Iterator[list[Image]]:
    """Go on where they were if possible, in a stretch that has no more people than places."""
    asking = rules.project.pk, user.pk, tier.priority, timezone.now() - RUN_TIME
    first = partial(_first_by_place, *asking, own=tier.own, places=rules.first_places)
    if run:
        yield first(run.gallery_id, run.start, where="onward")
        yield first(run.gallery_id, 0, where="later")
    yield first(0, 0, where="later")
    yield first(0, 0, where="shared")  # everything left is in someone's run
