"""What to offer a person next, given their answers so far."""

from typing import NamedTuple

import numpy as np

from tagloom.annotations.drafts import TagValues
from tagloom.engine.labels import NO, YES
from tagloom.galleries.models import Image
from tagloom.projects.models import SuggestionMethod
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.paper import PaperSuggester


class Suggestion(NamedTuple):
    tag: str
    score: float
    source: str


def suggest(
    image: Image, answers: TagValues, count: int, method: str | None = None
) -> list[Suggestion]:
    """The best `count` unanswered tags, best first."""
    method = method or image.project.suggestion_method
    if method == SuggestionMethod.NONE:
        return []
    vocabulary = vocabulary_at(image.project.revision)
    columns = vocabulary.columns_of_ids(np.array(list(answers), np.int64))
    known = np.zeros(len(vocabulary), np.int8)
    known[columns[columns >= 0]] = np.where(list(answers.values()), YES, NO)[columns >= 0]
    return [
        Suggestion(vocabulary.names[column], round(score, 5), str(source))
        for column, score, source in PaperSuggester(image, vocabulary, known, count).suggest(method)
    ]
