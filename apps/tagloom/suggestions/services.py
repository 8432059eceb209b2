"""What to offer a person next, given their answers so far."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from tagloom.annotations.models import Source
from tagloom.engine.arrays import top
from tagloom.engine.fused import Because, Reason
from tagloom.engine.labels import NO, YES, Answers
from tagloom.engine.mix import highest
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
    asked = {at for tag in disputed if (at := vocabulary.columns_by_id.get(tag)) is not None}
    asked = {at for at in asked if not known[at]}
    wanted = len(vocabulary) if asked else count
    if method == SuggestionMethod.FUSED:
        prior = prior_for(image, vocabulary, settled=settled)
        columns, scores = highest(prior.given(known), (known == 0) & vocabulary.in_use, wanted)
        columns = _brought_forward(columns, asked, BOARD - len(answers))[:count]
        reasons = prior.reasons(known, columns)
        # A neighbour may still be given to this person, so where it could be, it is not named.
        vague = image.project.overlap > 1
        worded = {r: (SOURCES[r.because], in_words(r, vocabulary, vague)) for r in set(reasons)}
        whys = [worded[reason] for reason in reasons]
    else:
        known[~vocabulary.in_use] = NO
        found = paper_for(image, vocabulary).suggest(method, known, wanted)
        sources, scores = {each.column: each.source for each in found}, [e.score for e in found]
        columns = _brought_forward(list(sources), asked, BOARD - len(answers))[:count]
        words = {
            "rbm": _("goes with your answers") if answers else "",
            "local": _("on nearby images"),
        }
        whys = [(sources[column], words.get(sources[column], "")) for column in columns]
    # Scores stay in their places, so that they do not tell which tags were brought forward.
    rounded = np.array(scores[:count]).round(5).tolist()
    return [
        Suggestion(vocabulary.names[column], score, *why)
        for column, score, why in zip(columns, rounded, whys, strict=True)
    ]


def _brought_forward(columns: list[int], asked: set[int], places: int) -> list[int]:
    """Get the asked columns into the first places."""
    places = max(places, len(asked))
    if asked.isdisjoint(columns[places:]):
        return columns
    others = [column for column in columns if column not in asked]
    first = asked.union(others[: places - len(asked)])
    return sorted(columns, key=lambda column: column not in first)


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
    known = np.zeros(len(vocabulary), np.int8)
    for tag_id, value in answers.items():
        if (column := vocabulary.columns_by_id.get(tag_id)) is not None:
            known[column] = YES if value else NO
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
