"""Give people images, and take them back.

Each write holds the project's lock, so that an image's place is never given twice.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from tagloom.annotations.drafts import Change, Edit, append_answers, change_answers, histories
from tagloom.annotations.models import Answer, Purpose, Source, Submission
from tagloom.annotations.results import derive_results
from tagloom.annotations.rules import rules_at
from tagloom.core.sql import insert, prepared, update_rows
from tagloom.dispatch import checks
from tagloom.dispatch.admission import Admission, Detour
from tagloom.dispatch.choosing import choose_image
from tagloom.dispatch.models import Lease, Skip
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import Revision, Role
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.users.models import User

LEASE_TIME = timedelta(minutes=10)
MAX_LEASES = 3  # for one person: the image on the screen, and two that are preloaded
RENEW_AFTER = timedelta(minutes=1)  # spares most answers a write


@prepared
def _own_leases(project_id: int, user_id: int) -> QuerySet[Lease]:
    return Lease.objects.filter(project=project_id, user=user_id).order_by("pk")


@prepared
def _expiries(project_id: int, user_ids: Collection[int]) -> QuerySet[Lease, tuple[int, datetime]]:
    return Lease.objects.filter(project=project_id, user__in=user_ids).values_list(
        "pk", "expires_at"
    )


@prepared
def _expired_leases(project_id: int) -> QuerySet[Lease]:
    return Lease.objects.filter(project=project_id, expires_at__lt=Now())


@prepared
def _starting_tags(image_id: int) -> QuerySet[Answer, tuple[Any, ...]]:
    rows = Answer.objects.filter(image=image_id, user=None, sweep__isnull=False)
    return rows.filter(tag__retired=False).values_list("tag", "value")


def lease_next(
    project_id: int, user: User, role: Role, holding: Collection[int] = ()
) -> int | None:
    """The id of the image that this person is to tag. Asking again gives the same one.

    To lease ahead, name the images that they already hold. Raises a Detour if they may not work.
    """
    with transaction.atomic():
        admission = Admission(Revision.lock(project_id), user, role)
        try:
            admission.check(sweeping=False)
        except Detour as error:
            detour = error
            # What is on their screen may still be handed in. The rest is for others.
            unseen = [e for e in _own_leases(project_id, user.pk) if e.image_id not in holding]
            release(admission.revision, unseen)
        else:
            return _lease(admission, holding)
    raise detour


def lease_first(project_id: int, user: User, role: Role) -> int | None:
    """For a page that is being opened. It may bring unsent work, so no lease is taken back."""
    with transaction.atomic(), suppress(Detour):
        admission = Admission(Revision.lock(project_id), user, role)
        admission.check(sweeping=False)
        return _lease(admission, ())
    return None


def _lease(admission: Admission, holding: Collection[int]) -> int | None:
    revision, user = admission.revision, admission.user
    leases = _own_leases(revision.pk, user.pk)
    _renew((lease.pk, lease.expires_at) for lease in leases)
    if further := [lease for lease in leases if lease.image_id not in holding]:
        return further[0].image_id
    if len(leases) >= MAX_LEASES or not admission.may_hold_more(len(leases)):
        return None
    release(revision, _expired_leases(revision.pk))
    image_id, purpose = _choose(admission, {lease.image_id for lease in leases})
    if image_id is None:
        return None
    until = timezone.now() + LEASE_TIME
    insert(
        Lease(
            project_id=revision.pk,
            image_id=image_id,
            user_id=user.pk,
            purpose=purpose,
            expires_at=until,
        )
    )
    starting = _starting_tags(image_id) if purpose == Purpose.WORK else []
    if starting and not histories([image_id], user)[image_id]:
        append_answers(
            user, [(image_id, Change(tag, yes, Source.IMPORTED), None) for tag, yes in starting]
        )
    return image_id


def _choose(admission: Admission, held: set[int]) -> tuple[int | None, Purpose]:
    project, user = admission.project, admission.user
    if left := admission.practice_left():
        return next((each for each in left if each not in held), None), Purpose.PRACTICE
    duties = checks.duties(project.pk)
    if Duty.AUDIT in duties and (audited := checks.image_to_audit(project, user)):
        return audited, Purpose.AUDIT
    image_id = choose_image(admission.revision, user)
    # Only among real work: gold that came after the last open image would be plain to see.
    is_checked = image_id and Duty.GOLD in duties and admission.role == Role.ANNOTATOR
    if is_checked and (gold := checks.gold_if_due(project, user)):
        return gold, Purpose.GOLD
    return image_id, Purpose.WORK


def renew_leases(project_id: int, user_ids: Collection[int]) -> None:
    _renew(_expiries(project_id, user_ids))


def _renew(expiries: Iterable[tuple[int, datetime]]) -> None:
    until = timezone.now() + LEASE_TIME
    if aged := [pk for pk, end in expiries if until - end > RENEW_AFTER]:
        update_rows(Lease, aged, expires_at=until)


@transaction.atomic
def answer(project_id: int, edits: Sequence[Edit]) -> list[TagValues]:
    tags = vocabulary_at(Revision.lock(project_id)).rules
    renew_leases(project_id, [edit.user_id for edit in edits])
    return change_answers(edits, tags)


@transaction.atomic
def skip(image: Image, user: User) -> None:
    revision = Revision.lock(image.project_id)
    Skip.objects.get_or_create(image=image, user=user)
    release(revision, Lease.objects.filter(image=image, user=user))


def release(revision: Revision, leases: Collection[Lease]) -> None:
    """End leases that led to nothing. Whoever submitted meanwhile gets the place."""
    if leases:
        Lease.objects.filter(pk__in=[lease.pk for lease in leases]).delete()
        fill_places(revision, [lease.image_id for lease in leases])


def fill_places(revision: Revision, image_ids: Collection[int]) -> None:
    """Let surplus submissions count, oldest first, where their images have room after all."""
    rules = rules_at(revision)
    waiting = Submission.objects.filter(
        image__in=image_ids, surplus=True, purpose=Purpose.WORK, superseded=None
    ).exclude(user__in=rules.restricted)
    for pk, image_id in (
        waiting.filter(image__finished=False).order_by("pk").values_list("pk", "image")
    ):
        image = Image.with_deleted.get(pk=image_id)
        if rules.room(image.finished, image.submitted) > image.leases.count():
            waiting.filter(pk=pk).update(surplus=False)
            derive_results(revision, [image_id])
