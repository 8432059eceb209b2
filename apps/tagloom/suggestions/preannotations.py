"""A machine's guesses at each image's tags. They come from a model, apart from all answers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagloom.annotations.drafts import TagValues
from tagloom.engine.arrays import Floats, Ints, top
from tagloom.engine.preannotations import Preannotations
from tagloom.galleries.models import Image
from tagloom.projects.models import PreannotationMethod
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions import registry
from tagloom.suggestions.fused_live import prior_for

KEPT = 50  # tags an image, in a stored table


class Guess(NamedTuple):
    tag: str
    probability: float
    score: float


@dataclass(frozen=True)
class GuessTable:
    image_ids: Ints  # ascending; one for each row of `table`
    tag_ids: Ints  # one for each column number in it
    table: Preannotations


def stored_row(image: Image, method: str) -> tuple[GuessTable, int] | None:
    model = registry.current(image.project.revision, method, GuessTable)
    if model is None:
        return None
    row = int(np.searchsorted(model.image_ids, image.pk))
    return (model, row) if image.pk in model.image_ids[row : row + 1] else None


def guesses(image: Image, own: TagValues, count: int, method: str | None = None) -> list[Guess]:
    """The best `count`, without the tags that this person has refused."""
    method = method or image.project.preannotation_method
    vocabulary = vocabulary_at(image.project.revision)
    columns: tuple[Ints, Floats, Floats]
    if method == PreannotationMethod.FUSED and vocabulary:
        prior = prior_for(image, vocabulary)
        scores = prior.scores(prior.probabilities)
        chosen = top(scores, count + len(own))
        columns = vocabulary.id_array[chosen], prior.probabilities[chosen], scores[chosen]
    elif method != PreannotationMethod.FUSED and (stored := stored_row(image, method)):
        model, row = stored
        table = model.table
        columns = model.tag_ids[table.tags[row]], table.probabilities[row], table.scores[row]
    else:
        return []
    return [
        Guess(vocabulary.names_by_id[tag_id], round(probability, 5), round(score, 5))
        for tag_id, probability, score in zip(*(each.tolist() for each in columns), strict=True)
        if probability > 0 and own.get(tag_id, True)
    ][:count]
