"""Everything that an annotator does to an image: get it, answer, submit or skip.

Each write holds the project's lock, so that an image's place is never given twice.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from tagloom.annotations.drafts import Change, TagValues, change_answers
from tagloom.annotations.models import Submission
from tagloom.annotations.results import derive_results
from tagloom.annotations.submissions import Work, store_submissions
from tagloom.core.sql import prepared
from tagloom.dispatch.models import Lease, Skip
from tagloom.dispatch.runs import choose_image
from tagloom.galleries.models import Image
from tagloom.projects.models import Revision
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.users.models import User

LEASE_TIME = timedelta(minutes=10)
MAX_LEASES = 3  # for one person: the image on the screen, and two that are preloaded
RENEW_AFTER = timedelta(seconds=10)  # spares most answers a write


@prepared
def _own_leases(project_id: int, user_id: int) -> QuerySet[Lease]:
    return Lease.objects.filter(project=project_id, user=user_id).order_by("pk")


@prepared
def _expired_leases(project_id: int) -> QuerySet[Lease]:
    return Lease.objects.filter(project=project_id, expires_at__lt=Now())


@transaction.atomic
def lease_next(project_id: int, user: User, holding: Collection[int] = ()) -> int | None:
    """The id of the image that this person is to tag. Asking again gives the same one.

    To lease ahead, name the images that they already hold.
    """
    revision, now = Revision.lock(project_id), timezone.now()
    leases = renew_leases(project_id, user)
    if further := [lease for lease in leases if lease.image_id not in holding]:
        return further[0].image_id
    if len(leases) >= MAX_LEASES:
        return None
    for lease in _expired_leases(project_id):
        _free_place(revision, lease)
    image = choose_image(project_id, user)
    if image is None:
        return None
    Lease.objects.create(project_id=project_id, image=image, user=user, expires_at=now + LEASE_TIME)
    return image.pk


def renew_leases(project_id: int, user: User) -> list[Lease]:
    leases, until = _own_leases(project_id, user.pk), timezone.now() + LEASE_TIME
    if aged := [lease.pk for lease in leases if until - lease.expires_at > RENEW_AFTER]:
        Lease.objects.filter(pk__in=aged).update(expires_at=until)
    return leases


@transaction.atomic
def answer(image: Image, user: User, changes: Sequence[Change], message_id: UUID) -> TagValues:
    Revision.lock(image.project_id)
    renew_leases(image.project_id, user)
    return change_answers(image.pk, user, changes, message_id)


@transaction.atomic
def skip(image: Image, user: User) -> None:
    revision = Revision.lock(image.project_id)
    Skip.objects.get_or_create(image=image, user=user)
    for lease in Lease.objects.filter(image=image, user=user):
        _free_place(revision, lease)


def _free_place(revision: Revision, lease: Lease) -> None:
    """End a lease that led to nothing. Whoever submitted meanwhile gets the place."""
    lease.delete()
    waiting = Submission.objects.filter(image=lease.image_id, image__finished=False).first()
    if waiting:
        Submission.objects.filter(pk=waiting.pk).update(surplus=False)
        derive_results(revision, [lease.image_id])


@transaction.atomic
def submit(project_id: int, user: User | None, works: Sequence[Work]) -> list[Submission]:
    """Hand in images for a person, or without one for an import, replacing their earlier work.

    The first submission takes an image's place, unless a lease keeps it for someone else. Any
    other is kept as surplus. An import does not wait for leases.
    """
    revision, image_ids = Revision.lock(project_id), [work.image_id for work in works]
    user_id = user.pk if user else None
    own, taken = {}, set()
    for earlier in Submission.objects.filter(image__in=image_ids):
        if earlier.user_id == user_id:
            own[earlier.image_id] = earlier
        elif not earlier.surplus:
            taken.add(earlier.image_id)
    leases = list(Lease.objects.filter(image__in=image_ids))
    if user:
        now = timezone.now()
        taken |= {
            each.image_id for each in leases if each.user_id != user_id and each.expires_at > now
        }

    newest_tag_id = max(vocabulary_at(revision).ids[-1:], default=0)
    submissions = []
    for image_id in image_ids:
        submission = own.get(image_id) or Submission(image_id=image_id, user=user, surplus=True)
        submission.newest_tag_id = newest_tag_id
        submission.surplus &= image_id in taken
        submissions.append(submission)
    changed = store_submissions(user, list(zip(submissions, works, strict=True)))

    counted = {each.image_id for each in changed if not each.surplus}
    if counted:
        derive_results(revision, counted)
    if over := [each.pk for each in leases if each.user_id == user_id or each.image_id in counted]:
        Lease.objects.filter(pk__in=over).delete()
    return submissions
