"""Everything that the workspace shows for an image, as JSON."""

from typing import Any

from tagloom.annotations.drafts import TagValues, current_answers
from tagloom.annotations.models import Submission
from tagloom.annotations.results import names_with
from tagloom.dispatch.visibility import visible_tags
from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.models import Revision, Role
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions.preannotations import guesses
from tagloom.suggestions.services import likely_tags, suggest
from tagloom.users.models import User

# Twice what the page shows, so that it can replace an answered one without waiting.
SUGGESTIONS = 30
SEARCH_RANKING = 150  # tags whose likelihood the search knows
NEIGHBOURS_EACH_SIDE = 3
LIKELY = 0.3  # the probability from which a pre-annotation is offered
MAX_PREANNOTATIONS = 10

Json = dict[str, Any]


def suggestions(image: Image, answers: TagValues, *, settled: bool = False) -> list[Json]:
    return [each._asdict() for each in suggest(image, answers, SUGGESTIONS, settled=settled)]


def tile(image: Image) -> Json:
    return {
        "id": image.pk,
        "path": image.path,
        "display_url": image.display_url,
        "thumbnail_url": image.thumbnail_url,
    }


def screen(user: User, role: Role, image: Image) -> Json:
    answers = current_answers(image.pk, user)
    reach = (image.position - NEIGHBOURS_EACH_SIDE, image.position + NEIGHBOURS_EACH_SIDE)
    strip = Image.objects.filter(gallery=image.gallery_id, position__range=reach)
    nearby = {each.pk: each for each in strip if each.pk != image.pk}
    tags_of = visible_tags(user, role, nearby)
    # Read last, so that it has the name of every tag above.
    vocabulary = vocabulary_at(Revision.read(image.project_id))

    own = Submission.objects.filter(user=user, image__project=image.project_id)
    active_ms = own.filter(image=image).values_list("active_ms", flat=True).first()
    likely = [each for each in guesses(image, answers, SUGGESTIONS) if each.probability >= LIKELY]
    return {
        "image": tile(image),
        "submitted": active_ms is not None,
        "active_ms": active_ms or 0,
        "answers": [
            {"tag": vocabulary.names_by_id[tag], "value": value} for tag, value in answers.items()
        ],
        "suggestions": suggestions(image, answers),
        "likely": likely_tags(image, SEARCH_RANKING),
        "preannotations": [each._asdict() for each in likely[:MAX_PREANNOTATIONS]],
        "neighbours": [
            _neighbour(each, image, tags_of[each.pk], vocabulary) for each in nearby.values()
        ],
        "may_create_tags": policy.may_create_tags(image.project, role),
        "finished_by_me": own.count(),
    }


def _neighbour(image: Image, centre: Image, values: TagValues, vocabulary: Vocabulary) -> Json:
    return tile(image) | {
        "offset": image.position - centre.position,
        "tags": names_with(True, values, vocabulary),
    }
