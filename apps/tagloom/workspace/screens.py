"""Everything that the workspace shows for an image, as JSON."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from tagloom.annotations.drafts import current_answers
from tagloom.annotations.models import Submission
from tagloom.annotations.results import names_with
from tagloom.core.caches import RevisionCache
from tagloom.core.sql import prepared
from tagloom.dispatch.offers import Offer
from tagloom.dispatch.visibility import views_of
from tagloom.galleries.models import Duty, Image
from tagloom.projects import policy
from tagloom.projects.models import Revision, Role
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import current_vocabulary, vocabulary_at
from tagloom.quality.practice import practice_images
from tagloom.users.models import User

# Twice what the page shows, so that it can replace an answered one without waiting.
SUGGESTIONS = 30
SEARCH_RANKING = 150  # tags whose likelihood the search knows
NEIGHBOURS_EACH_SIDE = 3
LIKELY = 0.3  # the probability from which a pre-annotation is offered
MAX_PREANNOTATIONS = 10

Json = dict[str, Any]


def suggestions(offer: Offer, answers: TagValues, *, settled: bool = False) -> list[Json]:
    return [
        {"tag": tag, "score": score, "source": source, "reason": reason}
        for tag, score, source, reason in offer.suggestions(answers, SUGGESTIONS, settled=settled)
    ]


def tile(image: Image) -> Json:
    return {
        "id": image.pk,
        "path": image.path,
        "display_url": image.display_url,
        "thumbnail_url": image.thumbnail_url,
    }


@prepared
def _strip(gallery_id: int, first: int, last: int) -> QuerySet[Image]:
    return Image.objects.filter(gallery=gallery_id, position__gte=first, position__lte=last)


@prepared
def _active_ms(image_id: int, user_id: int) -> QuerySet[Submission, int]:
    own = Submission.objects.filter(image=image_id, user=user_id, superseded=None)
    return own.values_list("active_ms", flat=True)


def screen(user: User, role: Role, image: Image) -> Json:
    offer, project = Offer(image, user), image.project
    answers = current_answers(image.pk, user, vocabulary_at(project.revision).rules)
    reach = image.position - NEIGHBOURS_EACH_SIDE, image.position + NEIGHBOURS_EACH_SIDE
    nearby = [each for each in _strip(image.gallery_id, *reach) if each.pk != image.pk]
    nearby = [] if offer.is_blind else nearby
    # While tagging, a reviewer is one more independent opinion.
    views = views_of(user, role if project.overlap == 1 else Role.ANNOTATOR, nearby)
    vocabulary = current_vocabulary(project.pk)
    active_ms = _active_ms(image.pk, user.pk)
    likely = [each for each in offer.guesses(answers, SUGGESTIONS) if each.probability >= LIKELY]
    return {
        "image": tile(image) | {"shot_url": image.shot_url},
        "submitted": bool(active_ms),
        "active_ms": sum(active_ms),
        "mode": _mode(offer),
        "answers": [
            {"tag": vocabulary.names_by_id[tag], "value": value} for tag, value in answers.items()
        ],
        "suggestions": suggestions(offer, answers),
        "likely": offer.likely_tags(SEARCH_RANKING),
        "preannotations": [each._asdict() for each in likely[:MAX_PREANNOTATIONS]],
        "neighbours": [
            tile(each)
            | {
                "offset": each.position - image.position,
                "tags": names_with(True, views[each.pk].values, vocabulary),
            }
            for each in nearby
        ],
        "may_create_tags": policy.may_create_tags(project, role),
    }


def _mode(offer: Offer) -> str:
    image = offer.image
    if image.duty == Duty.GOLD and image.pk in practice_images(image.project):
        return "practice"
    return "blind" if offer.is_blind else "unseen" if offer.awaits_picture() else ""


_vocabularies = RevisionCache[Json](size=64)


def vocabulary(revision: Revision) -> Json:
    """Each of a group's choices is a member, and then the tags that imply it."""

    def build(_: object) -> Json:
        tags = vocabulary_at(revision)
        names, below = tags.names_by_id, defaultdict(list)
        for tag_id in tags.rules.parents if tags.rules.groups else ():
            for ancestor in tags.rules.ancestors(tag_id):
                below[ancestor].append(names[tag_id])
        return {
            "tags": [
                (tags.names[at], tags.descriptions[at], tags.aliases[at])
                for at in tags.columns_in_use()
            ],
            "groups": [
                {
                    "name": group.name,
                    "exclusive": group.exclusive,
                    "required": group.required,
                    "choices": [[names[each], *below[each]] for each in sorted(group.tag_ids)],
                }
                for group in tags.rules.groups
            ],
        }

    return _vocabularies.get(revision.pk, revision.vocabulary, build)
