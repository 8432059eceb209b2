"""What each bulk action does to a chunk of images, and how that is taken back.

Every step runs under the project's lock, and is safe to repeat.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q

from tagloom.annotations.decisions import decide, withdraw
from tagloom.annotations.filters import having
from tagloom.annotations.models import Decision, Purpose, ResultingTag, Submission
from tagloom.annotations.results import derive_results
from tagloom.curation.models import Action, Change
from tagloom.dispatch.models import Claim, Lease
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import Revision

Step = Callable[[Revision, Change, list[int]], None]


class Operation(NamedTuple):
    affects: Callable[[Change], Any]  # a condition on images, so that undoing touches no other
    do: Step
    undo: Step


def _has_tag(change: Change) -> Exists:
    return Exists(ResultingTag.objects.filter(image=OuterRef("pk"), tag=change.tag, present=True))


def _may_be_gold(change: Change) -> Q:
    own = Submission.objects.filter(image=OuterRef("pk"), user=change.user, superseded=None)
    return ALIVE & NOT_GOLD & Q(Q(finished=True) | Exists(own))


def _with_tag(change: Change) -> Q:
    return having(ResultingTag.objects.giving([change.tag_id or 0]))


def _decide(revision: Revision, change: Change, image_ids: list[int]) -> None:
    values = {change.tag_id or 0: change.action == Action.ADD_TAG}
    decide(revision.pk, image_ids, values, change.user, message_id=change.key)


def _withdraw(revision: Revision, change: Change, image_ids: list[int]) -> None:
    withdraw(revision.pk, Decision.objects.filter(image__in=image_ids, message_id=change.key))


def _reopen(revision: Revision, change: Change, image_ids: list[int]) -> None:
    earlier = Submission.objects.filter(
        image__in=image_ids, purpose=Purpose.WORK, updated_at__lte=change.created_at
    )
    earlier.filter(superseded=None).update(superseded=change.created_at)
    derive_results(revision, image_ids)


def _close_again(revision: Revision, change: Change, image_ids: list[int]) -> None:
    """Where people have finished an image anew, their work stands."""
    still_open = Image.with_deleted.filter(pk__in=image_ids, finished=False)
    earlier = Submission.objects.filter(image__in=still_open, superseded=change.created_at)
    earlier.update(superseded=None)
    derive_results(revision, image_ids)
    Lease.objects.filter(image__in=image_ids, image__finished=True, purpose=Purpose.WORK).delete()


def _set_duty(duty: str) -> Step:
    def step(revision: Revision, change: Change, image_ids: list[int]) -> None:
        images = Image.with_deleted.filter(pk__in=image_ids)
        (images if duty else images.filter(duty=Duty.GOLD)).update(duty=duty)
        derive_results(revision, image_ids)  # gold needs fewer submissions to be finished
        revision.advance("order")  # gold is not among the images that models may use

    return step


def _set_deleted(deleted: bool) -> Step:
    def step(revision: Revision, change: Change, image_ids: list[int]) -> None:
        images = Image.with_deleted.filter(pk__in=image_ids)
        images.update(deleted_at=change.created_at if deleted else None)
        Lease.objects.filter(image__in=image_ids).delete()
        Claim.objects.filter(image__in=image_ids).delete()
        derive_results(revision, image_ids)
        revision.advance("order")

    return step


ALIVE, NOT_GOLD = Q(deleted_at=None), ~Q(duty=Duty.GOLD)
OPERATIONS = {
    Action.ADD_TAG: Operation(lambda c: ALIVE & ~Q(_has_tag(c)), _decide, _withdraw),
    Action.REMOVE_TAG: Operation(_with_tag, _decide, _withdraw),
    Action.REOPEN: Operation(lambda _: ALIVE & NOT_GOLD & Q(finished=True), _reopen, _close_again),
    Action.MAKE_GOLD: Operation(_may_be_gold, _set_duty(Duty.GOLD), _set_duty("")),
    Action.UNMAKE_GOLD: Operation(lambda _: Q(duty=Duty.GOLD), _set_duty(""), _set_duty(Duty.GOLD)),
    Action.DELETE: Operation(lambda _: ALIVE, _set_deleted(True), _set_deleted(False)),
    Action.RESTORE: Operation(lambda _: ~ALIVE, _set_deleted(False), _set_deleted(True)),
}
