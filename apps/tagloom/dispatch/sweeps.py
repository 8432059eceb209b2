"""Sweeps take the place of one tag on many images, as a lease takes that of a whole image."""

from collections.abc import Iterator, Mapping
from itertools import islice
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from tagloom.annotations.drafts import Change, TagValues, append_answers
from tagloom.annotations.models import Answer, ResultingTag, Source, Sweep
from tagloom.annotations.results import results_of
from tagloom.annotations.sweeps import store_sweep
from tagloom.dispatch.models import Claim, Lease, Skip
from tagloom.dispatch.services import LEASE_TIME
from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Revision
from tagloom.suggestions.sweeps import Order, ranked_images
from tagloom.users.models import User

PAGE = 24
CHECKED_AT_ONCE = 500


def _not_held_by_others(project_id: int, user: User, tag_id: int) -> QuerySet[Image]:
    here = {"image": OuterRef("pk"), "expires_at__gt": Now()}
    return Image.objects.filter(
        ~Exists(Lease.objects.filter(**here).exclude(user=user)),
        ~Exists(Claim.objects.filter(**here, tag=tag_id).exclude(user=user)),
        project=project_id,
    )


def claim_page(project: Project, user: User, tag_id: int, order: Order) -> dict[int, float | None]:
    """Claim the next images with no answer for the tag, in place of the person's earlier claims.

    Each comes with the tag's probability, or None while the image has no features.
    """
    turn = Sweep.objects.filter(project=project, user=user).count()
    answered = set(ResultingTag.objects.filter(tag=tag_id).values_list("image", flat=True))
    ranked = {
        each: p for each, p in ranked_images(project, tag_id, order, turn) if each not in answered
    }
    free = _not_held_by_others(project.pk, user, tag_id).filter(
        ~Exists(ResultingTag.objects.filter(image=OuterRef("pk"), tag=tag_id)),
        ~Exists(Skip.objects.filter(image=OuterRef("pk"), user=user)),
    )

    def available() -> Iterator[int]:
        candidates = iter(ranked)
        while chunk := list(islice(candidates, CHECKED_AT_ONCE)):
            yield from filter(
                set(free.filter(pk__in=chunk).values_list("pk", flat=True)).__contains__, chunk
            )

    with transaction.atomic():
        Revision.lock(project.pk)
        Claim.objects.filter(project=project, user=user).delete()
        Claim.objects.filter(tag=tag_id, expires_at__lte=Now()).delete()
        page = list(islice(available(), PAGE))
        if len(page) < PAGE:
            rest = free.exclude(pk__in=page).order_by("gallery_id", "position")
            page += rest.values_list("pk", flat=True)[: PAGE - len(page)]
        until = timezone.now() + LEASE_TIME
        Claim.objects.bulk_create(
            Claim(project=project, user=user, tag_id=tag_id, image_id=each, expires_at=until)
            for each in page
        )
    return {image_id: ranked.get(image_id) for image_id in page}


def renew_claims(project_id: int, user: User) -> None:
    with transaction.atomic():
        Claim.objects.filter(project=project_id, user=user).update(
            expires_at=timezone.now() + LEASE_TIME
        )


@transaction.atomic
def confirm(
    project_id: int,
    user: User,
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
    if Image.objects.filter(project=project_id, pk__in=values).count() != len(values):
        raise ValidationError("Some of these images are not in the project.")
    sweep, is_new = Sweep.objects.get_or_create(
        {"active_ms": active_ms}, project_id=project_id, user=user, message_id=message_id
    )
    if not is_new:
        return 0
    results = ResultingTag.objects.filter(image=OuterRef("pk"), tag=tag_id)
    own = Answer.objects.counted().filter(image=OuterRef("pk"), tag=tag_id, user=user)
    # Their own claim holds even if someone has since been given the whole image.
    claimed = Claim.objects.filter(user=user, tag=tag_id, image__in=values)
    placed = _not_held_by_others(project_id, user, tag_id) | Image.objects.filter(
        pk__in=claimed.values("image")
    )
    counting = set(
        placed.filter(~Exists(results) | Exists(own), pk__in=values).values_list("pk", flat=True)
    )
    claimed.delete()
    store_sweep(revision, sweep, {each: {tag_id: values[each]} for each in counting}, source)
    surplus = [
        (each, Change(tag_id, values[each], source), None) for each in values.keys() - counting
    ]
    append_answers(user, surplus)
    return len(surplus)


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
