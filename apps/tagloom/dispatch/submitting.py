"""Hand in images, and decide what each submission counts for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tagloom.annotations.credits import keep_credit
from tagloom.annotations.drafts import current_answers
from tagloom.annotations.models import Purpose, Submission
from tagloom.annotations.results import derive_results
from tagloom.annotations.rules import rules_at
from tagloom.annotations.signals import work_submitted
from tagloom.annotations.submissions import Work, store_submissions
from tagloom.core.signals import send_on_commit
from tagloom.core.sql import delete_rows, prepared
from tagloom.dispatch.admission import Admission
from tagloom.dispatch.leases import release
from tagloom.dispatch.models import Lease
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import Revision, Role
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.quality.practice import grade_if_complete
from tagloom.users.models import User


@prepared
def _places(image_ids: Collection[int]) -> QuerySet[Image, Any]:
    images = Image.with_deleted.filter(pk__in=image_ids)
    return images.values_list("pk", "finished", "submitted", "duty", named=True)


@prepared
def _leases(image_ids: Collection[int]) -> QuerySet[Lease]:
    return Lease.objects.filter(image__in=image_ids)


@prepared
def _submissions(image_ids: Collection[int]) -> QuerySet[Submission]:
    return Submission.objects.filter(image__in=image_ids)


@transaction.atomic
def submit(project_id: int, user: User, role: Role, work: Work) -> Submission:
    """Hand in an image, in place of the person's earlier submission.

    It takes one of the image's places, unless all are taken or leased. Then it is kept as surplus.
    """
    revision, image_id = Revision.lock(project_id), work.image_id
    admission, vocabulary = Admission(revision, user, role), vocabulary_at(revision)
    earlier = next((each for each in _submissions([image_id]) if each.user_id == user.pk), None)
    if earlier and earlier.purpose == Purpose.PRACTICE:
        return earlier  # they have seen the solution
    if vocabulary.rules.groups:
        draft = current_answers(image_id, user, vocabulary.rules)
        vocabulary.check_groups(draft if work.answers is None else work.answers)

    leases = _leases([image_id])
    own = next((lease for lease in leases if lease.user_id == user.pk), None)
    lapsed = [lease for lease in leases if lease is not own and lease.expires_at <= timezone.now()]
    submission = earlier or Submission(project_id=project_id, image_id=image_id, user=user)
    submission.user, submission.newest_tag_id = user, max(vocabulary.ids[-1:], default=0)
    is_new = earlier is None or earlier.purpose == Purpose.BARRED or earlier.superseded is not None
    if is_new:
        _place(submission, admission, own, len(leases) - len(lapsed) - bool(own))
    elif suspension := admission.suspension():
        raise suspension
    elif role == Role.ANNOTATOR and submission.purpose == Purpose.WORK and _is_gold(image_id):
        raise ValidationError(_("A manager has settled this image, so it stays as it is."))
    if submission.superseded:  # it is a second piece of work
        if submission.purpose == Purpose.BARRED:  # the first is all that the results have
            raise admission.obstacle() or ValidationError(_("This image is not yours to redo."))
        keep_credit(project_id, Submission.objects.filter(pk=submission.pk))
        submission.active_ms, submission.created_at = 0, timezone.now()

    store_submissions(user, [(submission, work)], vocabulary.rules)
    if is_new and submission.purpose != Purpose.BARRED:
        revision.advance("submissions")
    if submission.purpose == Purpose.AUDIT:
        Image.objects.filter(pk=image_id, duty=Duty.AUDIT).update(duty="")
    elif submission.purpose == Purpose.PRACTICE:
        grade_if_complete(admission.project, user)
    elif submission.purpose == Purpose.WORK or earlier:
        derive_results(revision, [image_id])
    if own:
        delete_rows(Lease, [own.pk])
    release(revision, lapsed)
    send_on_commit(work_submitted, revision=revision, submission=submission)
    return submission


def _is_gold(image_id: int) -> bool:
    return any(image.duty == Duty.GOLD for image in _places([image_id]))


def _place(submission: Submission, admission: Admission, lease: Lease | None, others: int) -> None:
    """`others` is how many other people hold a lease of the image."""
    [image], rules = _places([submission.image_id]), admission.rules
    # Whoever was given an image may finish it, also if the project has been closed since.
    allowed = admission.user.pk not in rules.restricted if lease else admission.may_take(image.pk)
    practice = admission.practice_left() if allowed else []
    if image.pk in practice:
        purpose = Purpose.PRACTICE
    elif not allowed or (practice and not lease):
        purpose = Purpose.BARRED
    elif lease and lease.purpose != Purpose.WORK:
        purpose = Purpose.AUDIT if lease.purpose == Purpose.AUDIT else Purpose.GOLD
    else:
        purpose = Purpose.GOLD if image.duty == Duty.GOLD else Purpose.WORK
    room = rules.room(image.finished, image.submitted) - (0 if lease else others)
    submission.purpose, submission.imported = purpose, False
    submission.surplus = purpose == Purpose.BARRED or (purpose == Purpose.WORK and room <= 0)


@transaction.atomic
def import_submissions(
    project_id: int, works: Sequence[tuple[User | None, Work]]
) -> list[Submission]:
    """Finish images, in place of an earlier import's rows. Return the submissions that are surplus.

    An import does not wait for leases, and never overrules people who have finished an image.
    """
    revision = Revision.lock(project_id)
    rules, vocabulary = rules_at(revision), vocabulary_at(revision)
    image_ids = {work.image_id for _, work in works}
    earlier = {(each.image_id, each.user_id): each for each in _submissions(image_ids)}
    imported = {
        each.image_id
        for each in earlier.values()
        if each.imported and not (each.surplus or each.superseded)
    }
    full = {each.pk for each in _places(image_ids) if not rules.room(each.finished, 0)} - imported
    by_user: defaultdict[User | None, list[tuple[Submission, Work]]] = defaultdict(list)
    for user, work in works:
        submission = earlier.get((work.image_id, user.pk if user else None)) or Submission(
            project_id=project_id, image_id=work.image_id, user=user, imported=True, surplus=True
        )
        submission.newest_tag_id = max(vocabulary.ids[-1:], default=0)
        has_no_place = submission.surplus or submission.superseded is not None
        submission.surplus = has_no_place and work.image_id in full
        by_user[user].append((submission, work))
    stored = (store_submissions(user, pairs, vocabulary.rules) for user, pairs in by_user.items())
    changed = {each.image_id for submissions in stored for each in submissions}
    derive_results(revision, changed)
    Lease.objects.filter(image__in=changed - full, purpose=Purpose.WORK).delete()
    return [each for pairs in by_user.values() for each, _ in pairs if each.surplus]
