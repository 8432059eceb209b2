"""Sweeps take the place of one tag on many images, as a lease takes that of a whole image."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from tagloom.annotations.drafts import Change, append_answers
from tagloom.annotations.models import Answer, Purpose, ResultingTag, Source, Sweep
from tagloom.annotations.results import gold_images, results_of
from tagloom.annotations.sweeps import answer_tag, store_sweep
from tagloom.core.chunks import batched
from tagloom.dispatch.admission import Admission, Detour
from tagloom.dispatch.leases import LEASE_TIME, renew_leases
from tagloom.dispatch.models import Claim, Lease, Skip
from tagloom.galleries.models import Assignment, Duty, Image
from tagloom.projects.models import Project, Revision, Role
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.sweeps import Order, ranked_images
from tagloom.users.models import User

PAGE = 24
CHECKED_AT_ONCE = 500


class Surplus(NamedTuple):
    """How many answers were refused, and why."""

    answers: int = 0
    why: str = ""


def _not_held_by_others(project_id: int, user: User, tag_id: int) -> QuerySet[Image]:
    here = {"image": OuterRef("pk"), "expires_at__gt": Now()}
    assigned = Assignment.in_force().filter(gallery=OuterRef("gallery"))
    return Image.objects.filter(
        ~Exists(Lease.objects.filter(**here).exclude(user=user)),
        ~Exists(Claim.objects.filter(**here, tag=tag_id).exclude(user=user)),
        ~Exists(assigned) | Exists(assigned.filter(user=user)),
        project=project_id,
    ).exclude(duty=Duty.GOLD)


def claim_page(
    project: Project, user: User, role: Role, tag_id: int, order: Order
) -> dict[int, float | None]:
    """Claim the next images with no answer for the tag, in place of the person's earlier claims.

    Each comes with the tag's probability, or None while the image has no features.
    """
    Admission(project.revision, user, role).check(sweeping=True)
    turn = Sweep.objects.filter(project=project, user=user).count()
    ranked = dict(ranked_images(project, tag_id, order, turn))
    free = _not_held_by_others(project.pk, user, tag_id).filter(
        ~Exists(ResultingTag.objects.filter(image=OuterRef("pk"), tag=tag_id)),
        ~Exists(Skip.objects.filter(image=OuterRef("pk"), user=user)),
    )

    def available() -> Iterator[int]:
        for chunk in batched(ranked, CHECKED_AT_ONCE):
            unanswered = set(free.filter(pk__in=chunk).values_list("pk", flat=True))
            yield from filter(unanswered.__contains__, chunk)

    candidates = list(islice(available(), 2 * PAGE))  # found before anyone has to wait
    with transaction.atomic():
        Revision.lock(project.pk)
        Claim.objects.filter(project=project, user=user).delete()
        Claim.objects.filter(tag=tag_id, expires_at__lte=Now()).delete()
        still = set(free.filter(pk__in=candidates).values_list("pk", flat=True))
        page = [each for each in candidates if each in still][:PAGE]
        if len(page) < PAGE:
            rest = free.exclude(pk__in=page).order_by("gallery_id", "position")
            page += rest.values_list("pk", flat=True)[: PAGE - len(page)]
        until = timezone.now() + LEASE_TIME
        Claim.objects.bulk_create(
            Claim(project=project, user=user, tag_id=tag_id, image_id=each, expires_at=until)
            for each in page
        )
    return {image_id: ranked.get(image_id) for image_id in page}


@transaction.atomic
def renew_holdings(project_id: int, user: User) -> None:
    renew_leases(project_id, [user.pk])
    claims = Claim.objects.filter(project=project_id, user=user)
    claims.update(expires_at=timezone.now() + LEASE_TIME)


@transaction.atomic
def confirm(
    project_id: int,
    user: User,
    role: Role,
    tag_id: int,
    values: Mapping[int, bool],
    *,
    source: str,
    message_id: UUID,
    active_ms: int = 0,
) -> Surplus:
    """Answer a tag on many images, by image id. A person can change their own earlier answer.

    An answer is surplus where someone else has given one or holds the place. It is not stored,
    since it would stand in the person's draft against the result. Their time is credited.
    """
    revision = Revision.lock(project_id)
    if Image.with_deleted.filter(project=project_id, pk__in=values).count() != len(values):
        raise ValidationError("Some of these images are not in the project.")
    admission = Admission(revision, user, role)
    if source == Source.RANGE and admission.entrant:  # it would go round their quota and the gold
        raise Detour(_("Your part is to tag one image at a time."))
    # Asked first, because this page's own time may use up a study's block.
    obstacle = _obstacle(admission, source)
    sweep, is_new = Sweep.objects.get_or_create(
        {"active_ms": active_ms}, project_id=project_id, user=user, message_id=message_id
    )
    if not is_new:
        return Surplus()
    # Their own claim holds even if someone has since been given the whole image.
    claimed = Claim.objects.filter(user=user, tag=tag_id, image__in=values)
    placed = Image.objects.filter(pk__in=claimed.values("image")).exclude(duty=Duty.GOLD)
    gold: set[int] = set()
    if not obstacle:
        placed |= _not_held_by_others(project_id, user, tag_id)
        gold = set(gold_images(project_id).filter(pk__in=values).values_list("pk", flat=True))
    placed = placed.filter(~Exists(ResultingTag.objects.filter(image=OuterRef("pk"), tag=tag_id)))
    if not admission.suspension():
        placed |= _answered_by(user, [tag_id, *vocabulary_at(revision).rules.merged_into(tag_id)])
    counting = set(placed.filter(pk__in=values).values_list("pk", flat=True))
    claimed.delete()
    answer_tag(revision, sweep, tag_id, {each: values[each] for each in counting}, source)
    # An answer on gold changes nothing, but refusing it would give the image away.
    append_answers(
        user, [(each, Change(tag_id, values[each], source), None) for each in gold - counting]
    )
    refused = values.keys() - counting - gold
    return Surplus(len(refused), obstacle or _why_taken(refused)) if refused else Surplus()


def _obstacle(admission: Admission, source: str) -> str:
    """What stops the person from answering on images that they have not claimed, if anything."""
    try:
        admission.check(sweeping=source == Source.SWEPT)
    except Detour as detour:
        return str(detour)
    return _("Please finish the practice images first.") if admission.practice_left() else ""


def _answered_by(user: User, tag_ids: list[int]) -> QuerySet[Image]:
    """The images on which the person has a vote for one of the tags, and may still change it."""
    work = Q(
        submission__purpose=Purpose.WORK, submission__surplus=False, submission__superseded=None
    )
    votes = Answer.objects.filter(Q(sweep__isnull=False) | work, user=user, tag__in=tag_ids)
    return Image.objects.filter(Exists(votes.filter(image=OuterRef("pk")))).exclude(duty=Duty.GOLD)


def _why_taken(image_ids: set[int]) -> str:
    if Image.objects.filter(pk__in=image_ids).exists():
        return _("Such images are with someone else, or already have an answer for this tag.")
    return _("The manager has deleted the images concerned.")


@transaction.atomic
def import_partial(project_id: int, answers: Mapping[int, TagValues]) -> None:
    """Give images starting tags and leave them open. What is already answered stays as it is."""
    revision, known = Revision.lock(project_id), results_of(answers.keys())
    new = {
        image_id: missing
        for image_id, values in answers.items()
        if (missing := {tag: value for tag, value in values.items() if tag not in known[image_id]})
    }
    if new:
        store_sweep(revision, Sweep.objects.create(project_id=project_id), new, Source.IMPORTED)
