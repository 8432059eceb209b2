"""Whose answers a person sees on an image.

Annotators must judge for themselves. They see an image's results once it can no longer be given
to them, and otherwise only what they have handed in themselves, or the imported starting tags.
To them, gold is an open image like any other.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from tagloom.annotations.models import Answer, Purpose, ResultingTag, Submission
from tagloom.annotations.results import by_image, full_results
from tagloom.core.sql import prepared
from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.models import Role
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.users.models import User


class View(NamedTuple):
    finished: bool
    values: TagValues
    confidence: dict[int, float]  # empty unless these are the results


@prepared
def _submitters(image_ids: Collection[int]) -> QuerySet[Submission, tuple[int, Any]]:
    return Submission.objects.filter(image__in=image_ids).values_list("image", "user")


@prepared
def _handed_in(image_ids: Collection[int]) -> QuerySet[Answer, tuple[Any, ...]]:
    answers = Answer.objects.handed_in().filter(image__in=image_ids).order_by("pk")
    return answers.values_list("user", "submission", "image", "tag", "value")


def views_of(user: User, role: Role, images: Sequence[Image]) -> dict[int, View]:
    own: set[int] = set()
    shared = images
    if not policy.sees_all_results(role):
        submitters = _submitters([image.pk for image in images])
        own = {image_id for image_id, user_id in submitters if user_id == user.pk}
        shared = [each for each in images if each.finished and not each.duty and each.pk not in own]
    results, views = full_results([image.pk for image in shared]), {}
    for image in shared:
        rows = {tag: row for tag, row in results[image.pk].items() if row.present is not None}
        values = {tag_id: bool(row.present) for tag_id, row in rows.items()}
        views[image.pk] = View(image.finished, values, {t: rows[t].confidence for t in rows})

    hidden = [image for image in images if image.pk not in views]
    answers: defaultdict[int, TagValues] = defaultdict(dict)
    if touched := [image.pk for image in hidden if image.revision or image.pk in own]:
        without_start = own | {image.pk for image in hidden if image.duty}
        answers = by_image(
            (image_id, tag_id, value)
            for author, submission, image_id, tag_id, value in _handed_in(touched)
            if author == user.pk or not (author or submission or image_id in without_start)
        )
        tags = current_vocabulary(hidden[0].project_id).rules
        answers.update({each: tags.implied(tags.merged(answers[each])) for each in touched})
    for image in hidden:
        views[image.pk] = View(image.finished and image.pk in own, answers[image.pk], {})
    return views


def with_visible_tag(user: User, images: QuerySet[Image], tag_id: int) -> QuerySet[Image]:
    """An annotator's filter, which must not give away what `views_of` hides from them."""
    submitted = Exists(Submission.objects.filter(image=OuterRef("pk"), user=user))
    tagged = ResultingTag.objects.filter(tag=tag_id, present=True).values("image")
    own_yes = Answer.objects.handed_in().filter(user=user, tag=tag_id, value=True)
    shared = Q(~submitted, finished=True, duty="", pk__in=tagged)
    return images.filter(shared | Q(pk__in=own_yes.values("image")))


def examples_of(user: User, tag_id: int, count: int) -> list[Image]:
    """Finished images with the tag, but none that would show how others answered the person's."""
    own = Submission.objects.filter(image=OuterRef("image"), user=user)
    own_alone = Q(Exists(own.filter(purpose=Purpose.WORK, surplus=False)), image__submitted=1)
    rows = ResultingTag.objects.filter(
        ~Exists(own) | own_alone, tag=tag_id, present=True, image__finished=True, image__duty=""
    )
    return [row.image for row in rows.select_related("image")[:count]]
