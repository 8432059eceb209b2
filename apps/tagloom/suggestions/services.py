"""What to offer a person next, given their answers so far."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from tagloom.annotations.models import Source
from tagloom.engine.arrays import top
from tagloom.engine.fused import Because, Reason
from tagloom.engine.labels import NO, YES, Answers
from tagloom.engine.mix import Candidate, best
from tagloom.galleries.models import Image
from tagloom.projects.models import SuggestionMethod
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions.fused_live import prior_for
from tagloom.suggestions.paper import paper_for

BOARD = 15  # how many suggestions a person has before them

SOURCES = {
    Because.PICTURE: Source.PICTURE.value,
    Because.GOES_WITH: Source.RBM.value,
    Because.NEARBY: Source.LOCAL.value,
    Because.COMMON: Source.FREQUENCY.value,
}


class Suggestion(NamedTuple):
    tag: str
    score: float
    source: str
    reason: str


def suggest(
    image: Image,
    answers: TagValues,
    count: int,
    method: str | None = None,
    *,
    disputed: Collection[int] = (),
    settled: bool = False,
) -> list[Suggestion]:
    """The best `count` unanswered tags, best first. See `prior_for` on `settled`."""
    method = method or image.project.suggestion_method
    vocabulary = vocabulary_at(image.project.revision)
    if method == SuggestionMethod.NONE or not vocabulary:
        return []
    known = as_known(answers, vocabulary)
    asked = vocabulary.columns_of_ids(np.array(disputed, np.int64))
    asked = asked[(asked >= 0) & (known[asked] == 0)]
    wanted = len(vocabulary) if len(asked) else count
    if method == SuggestionMethod.FUSED:
        prior = prior_for(image, vocabulary, settled=settled)
        found = best(prior.given(known), (known == 0) & vocabulary.in_use, wanted, method)
    else:
        known[~vocabulary.in_use] = NO
        found = paper_for(image, vocabulary).suggest(method, known, wanted)
    found = _brought_forward(found, set(asked.tolist()), BOARD - len(answers))[:count]

    if method == SuggestionMethod.FUSED:
        reasons = prior.reasons(known, [each.column for each in found])
        # A neighbour may still be given to this person, so where it could be, it is not named.
        vague = image.project.overlap > 1
        worded = {why: in_words(why, vocabulary, vague) for why in set(reasons)}
        whys = [(SOURCES[why.because], worded[why]) for why in reasons]
    else:
        words = {
            "rbm": _("goes with your answers") if answers else "",
            "local": _("on nearby images"),
        }
        whys = [(each.source, words.get(each.source, "")) for each in found]
    return [
        Suggestion(vocabulary.names[each.column], round(each.score, 5), *why)
        for each, why in zip(found, whys, strict=True)
    ]


def _brought_forward(found: list[Candidate], columns: set[int], places: int) -> list[Candidate]:
    """Get these columns into the first places. Nothing in their scores or sources tells of it."""
    places = max(places, len(columns))
    if not any(each.column in columns for each in found[places:]):
        return found
    others = [each.column for each in found if each.column not in columns]
    first = columns.union(others[: places - len(columns)])
    moved = sorted(found, key=lambda each: each.column not in first)
    return [each._replace(score=was.score) for each, was in zip(moved, found, strict=True)]


def likely_tags(image: Image, count: int, method: str | None = None) -> list[str]:
    """The likeliest names before any answer, without the cost of saying why."""
    vocabulary = vocabulary_at(image.project.revision)
    if (method or image.project.suggestion_method) != SuggestionMethod.FUSED or not vocabulary:
        return [each.tag for each in suggest(image, {}, count, method)]
    return [vocabulary.names[column] for column in top(prior_for(image, vocabulary).logits, count)]


def as_known(answers: TagValues, vocabulary: Vocabulary) -> Answers:
    """A yes also settles the tag's ancestors, and the others of an exclusive group."""
    if (rules := vocabulary.rules).parents or rules.groups:
        answers = rules.implied(answers)
        rivals = (rival for tag in answers if answers[tag] for rival in rules.rivals(tag))
        answers = dict.fromkeys(rivals, False) | answers
    columns = vocabulary.columns_of_ids(np.array(list(answers), np.int64))
    known = np.zeros(len(vocabulary), np.int8)
    known[columns[columns >= 0]] = np.where(list(answers.values()), YES, NO)[columns >= 0]
    return known


def in_words(reason: Reason, vocabulary: Vocabulary, vague: bool = False) -> str:
    match reason:
        case Reason(Because.PICTURE):
            return _("looks like it")
        case Reason(Because.GOES_WITH, column=int(column)):
            return _("goes with “%s”") % vocabulary.names[column]
        case Reason(Because.NEARBY, offset=-1) if not vague:
            return _("on the previous image")
        case Reason(Because.NEARBY, offset=1) if not vague:
            return _("on the next image")
        case Reason(Because.NEARBY):
            return _("on nearby images")
    return _("worth a look")
