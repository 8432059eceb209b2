"""Whose answers a person sees on an image.

Annotators must judge for themselves. They see an image's results once it can no longer be given
to them, and on an image that they have submitted they see only their own answers.
"""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet

from tagloom.annotations.drafts import TagValues
from tagloom.annotations.models import Answer, ResultingTag, Submission
from tagloom.annotations.results import by_image, results_of
from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.models import Role
from tagloom.users.models import User


def visible_tags(user: User, role: Role, image_ids: Collection[int]) -> defaultdict[int, TagValues]:
    if policy.sees_all_results(role):
        return results_of(image_ids)
    # An image has results only once it is finished, and then it is given to nobody.
    own = Submission.objects.filter(user=user, image__in=image_ids)
    submitted = set(own.values_list("image", flat=True))
    values = results_of([image_id for image_id in image_ids if image_id not in submitted])
    if submitted:
        answers = Answer.objects.filter(image__in=submitted, user=user, submission__isnull=False)
        values.update(by_image(answers.values_list("image", "tag", "value")))
    return values


def with_visible_tag(
    user: User, role: Role, images: QuerySet[Image], tag_id: int
) -> QuerySet[Image]:
    """Filter by a tag without giving away what `visible_tags` hides."""
    tagged = ResultingTag.objects.filter(tag=tag_id, present=True).values("image")
    images = images.filter(pk__in=tagged)
    if policy.sees_all_results(role):
        return images
    return images.exclude(
        Exists(Submission.objects.filter(image=OuterRef("pk"), user=user, surplus=True))
    )
