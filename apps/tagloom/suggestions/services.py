"""What to offer a person next, given their answers so far."""

from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from tagloom.annotations.drafts import TagValues
from tagloom.annotations.models import Source
from tagloom.engine.arrays import top
from tagloom.engine.fused import Because, Reason
from tagloom.engine.labels import NO, YES, Answers
from tagloom.engine.mix import best
from tagloom.galleries.models import Image
from tagloom.projects.models import SuggestionMethod
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions.fused_live import prior_for
from tagloom.suggestions.paper import paper_for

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
    settled: bool = False,
) -> list[Suggestion]:
    """The best `count` unanswered tags, best first. See `prior_for` on `settled`."""
    method = method or image.project.suggestion_method
    vocabulary = vocabulary_at(image.project.revision)
    if method == SuggestionMethod.NONE or not vocabulary:
        return []
    known = as_known(answers, vocabulary)
    if method != SuggestionMethod.FUSED:
        reasons = {
            "rbm": _("goes with your answers") if answers else "",
            "local": _("on nearby images"),
        }
        return [
            Suggestion(vocabulary.names[column], round(score, 5), source, reasons.get(source, ""))
            for column, score, source in paper_for(image, vocabulary).suggest(method, known, count)
        ]
    prior = prior_for(image, vocabulary, settled=settled)
    found = best(prior.given(known), known == 0, count, method)
    return [
        Suggestion(
            vocabulary.names[column],
            round(score, 5),
            SOURCES[why.because],
            in_words(why, vocabulary),
        )
        for (column, score, _source), why in zip(
            found, prior.reasons(known, [each.column for each in found]), strict=True
        )
    ]


def likely_tags(image: Image, count: int) -> list[str]:
    """The likeliest names before any answer, without the cost of saying why."""
    vocabulary = vocabulary_at(image.project.revision)
    if image.project.suggestion_method != SuggestionMethod.FUSED or not vocabulary:
        return [each.tag for each in suggest(image, {}, count)]
    return [vocabulary.names[column] for column in top(prior_for(image, vocabulary).logits, count)]


def as_known(answers: TagValues, vocabulary: Vocabulary) -> Answers:
    columns = vocabulary.columns_of_ids(np.array(list(answers), np.int64))
    known = np.zeros(len(vocabulary), np.int8)
    known[columns[columns >= 0]] = np.where(list(answers.values()), YES, NO)[columns >= 0]
    return known


def in_words(reason: Reason, vocabulary: Vocabulary) -> str:
    match reason:
        case Reason(Because.PICTURE):
            return _("looks like it")
        case Reason(Because.GOES_WITH, column=int(column)):
            return _("goes with “%s”") % vocabulary.names[column]
        case Reason(Because.NEARBY, offset=-1):
            return _("on the previous image")
        case Reason(Because.NEARBY, offset=1):
            return _("on the next image")
        case Reason(Because.NEARBY):
            return _("on nearby images")
    return _("worth a look")
