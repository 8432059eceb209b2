"""Whose answers a person sees on an image.

Annotators must judge for themselves. They see an image's results once it can no longer be given
to them, and otherwise only the answers that they have handed in themselves.
"""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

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
    own = Submission.objects.filter(image=OuterRef("pk"), user=user)
    shared = Image.objects.filter(~Exists(own), pk__in=image_ids, finished=True)
    values = results_of(shared)
    if rest := [image_id for image_id in image_ids if image_id not in values]:
        answers = Answer.objects.handed_in().filter(image__in=rest, user=user).order_by("pk")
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
    submitted = Exists(Submission.objects.filter(image=OuterRef("pk"), user=user))
    own_yes = Answer.objects.handed_in().filter(
        image=OuterRef("pk"), user=user, tag=tag_id, value=True
    )
    return images.filter(Q(~submitted, finished=True) | Exists(own_yes))
