"""Sweeps take the place of one tag on many images, as a lease takes that of a whole image."""

from collections.abc import Iterator, Mapping
from itertools import islice
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from tagloom.annotations.drafts import Change, append_answers
from tagloom.annotations.models import Answer, ResultingTag, Source, Sweep
from tagloom.annotations.results import gold_images, results_of
from tagloom.annotations.sweeps import store_sweep
from tagloom.core.chunks import batched
from tagloom.dispatch.admission import Admission, Detour
from tagloom.dispatch.leases import LEASE_TIME, renew_leases
from tagloom.dispatch.models import Claim, Lease, Skip
from tagloom.galleries.models import Assignment, Duty, Image
from tagloom.projects.models import Project, Revision, Role
from tagloom.projects.tag_rules import TagValues
from tagloom.suggestions.sweeps import Order, ranked_images
from tagloom.users.models import User

PAGE = 24
CHECKED_AT_ONCE = 500


def _not_held_by_others(project_id: int, user: User, tag_id: int) -> QuerySet[Image]:
    here = {"image": OuterRef("pk"), "expires_at__gt": Now()}
    assigned = Assignment.objects.filter(gallery=OuterRef("gallery"))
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
) -> int:
    """Answer a tag on many images, by image id. Return how many of the answers are surplus.

    An answer is surplus where someone else has given one or holds the place. It is then kept in
    the person's history, and stays out of the results.
    """
    revision = Revision.lock(project_id)
    if Image.with_deleted.filter(project=project_id, pk__in=values).count() != len(values):
        raise ValidationError("Some of these images are not in the project.")
    # Asked first, because this page's own time may use up a study's block.
    is_admitted = _may_answer_unclaimed(Admission(revision, user, role), source)
    sweep, is_new = Sweep.objects.get_or_create(
        {"active_ms": active_ms}, project_id=project_id, user=user, message_id=message_id
    )
    if not is_new:
        return 0
    # Their own claim holds even if someone has since been given the whole image.
    claimed = Claim.objects.filter(user=user, tag=tag_id, image__in=values)
    placed = Image.objects.filter(pk__in=claimed.values("image"))
    gold: set[int] = set()
    if is_admitted:
        placed |= _not_held_by_others(project_id, user, tag_id)
        # An answer on gold changes nothing, and calling it surplus would give the image away.
        gold = set(gold_images(project_id).filter(pk__in=values).values_list("pk", flat=True))
    pair = {"image": OuterRef("pk"), "tag": tag_id}
    own = Answer.objects.filter(**pair, user=user, sweep__isnull=False)
    unanswered = ~Exists(ResultingTag.objects.filter(**pair)) | Exists(own)
    counting = set(placed.filter(unanswered, pk__in=values).values_list("pk", flat=True))
    claimed.delete()
    store_sweep(revision, sweep, {each: {tag_id: values[each]} for each in counting}, source)
    surplus = [
        (each, Change(tag_id, values[each], source), None) for each in values.keys() - counting
    ]
    append_answers(user, surplus)
    return len(surplus) - len(gold - counting)


def _may_answer_unclaimed(admission: Admission, source: str) -> bool:
    try:
        admission.check(sweeping=source == Source.SWEPT)
    except Detour:
        return False
    return not admission.practice_left()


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
