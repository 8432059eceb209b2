"""A machine's guesses at each image's tags. They come from a model, apart from all answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagloom.engine import fused
from tagloom.engine.arrays import Ints, top
from tagloom.engine.preannotations import Preannotations
from tagloom.galleries.models import Image
from tagloom.projects.models import PreannotationMethod, Project
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions import registry
from tagloom.suggestions.fused_live import prior_for, priors_of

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


def best_guesses(prior: fused.Prior, vocabulary: Vocabulary, count: int) -> list[Guess]:
    scores = prior.scores(prior.probabilities) * vocabulary.in_use
    columns = top(scores, count)
    columns = columns[scores[columns] > 0]
    figures = np.array([prior.probabilities[columns], scores[columns]], float).round(5).tolist()
    names = [vocabulary.names[column] for column in columns.tolist()]
    return list(map(Guess, names, *figures))


def guesses_for_many(
    project: Project, own: Mapping[int, TagValues], count: int
) -> dict[int, list[Guess]]:
    """`own` has the answers that rule guesses out, for each image id."""
    vocabulary = vocabulary_at(project.revision)
    if not (vocabulary and project.preannotation_method == PreannotationMethod.FUSED):
        images = project.images.filter(pk__in=own)
        return {image.pk: guesses(image, own[image.pk], count) for image in images}
    return {
        image.pk: _from_prior(prior, vocabulary, own[image.pk], count)
        for image, prior in priors_of(project, own, vocabulary)
    }


def guesses(image: Image, own: TagValues, count: int, method: str | None = None) -> list[Guess]:
    """The best `count`, of the tags that this person's answers leave possible."""
    method = method or image.project.preannotation_method
    vocabulary = vocabulary_at(image.project.revision)
    if not vocabulary:
        return []
    if method == PreannotationMethod.FUSED:
        return _from_prior(prior_for(image, vocabulary), vocabulary, own, count)
    by_name: dict[str, Guess] = {}
    for stored_id, probability, score in _stored(image, method):
        name = vocabulary.names_by_id.get(vocabulary.rules.standing_for(stored_id) or 0)
        if name and probability > 0:
            by_name.setdefault(name, Guess(name, round(probability, 5), round(score, 5)))
    return _possible(list(by_name.values()), vocabulary, own)[:count]


def _from_prior(
    prior: fused.Prior, vocabulary: Vocabulary, own: TagValues, count: int
) -> list[Guess]:
    spare = len(own) + (KEPT if vocabulary.rules.groups or vocabulary.rules.parents else 0)
    return _possible(best_guesses(prior, vocabulary, count + spare), vocabulary, own)[:count]


def _possible(found: list[Guess], vocabulary: Vocabulary, own: TagValues) -> list[Guess]:
    """No refused tag or kind of one, and no rival of a yes or of a likelier guess."""
    rules, kept = vocabulary.rules, set()
    if not (own or rules.groups):
        return found
    values = rules.implied(own).copy()
    for guess in sorted(found, key=lambda each: -each.probability):
        tag_id = vocabulary.id_of(guess.tag)
        line = [tag_id, *rules.ancestors(tag_id)]
        if all(values.get(t, True) and not any(map(values.get, rules.rivals(t))) for t in line):
            values.update(dict.fromkeys(line, True))
            kept.add(guess)
    return [guess for guess in found if guess in kept]


def _stored(image: Image, method: str) -> list[tuple[int, float, float]]:
    if method == PreannotationMethod.UPLOADED:
        rows = image.predictions.order_by("-probability").values_list("tag", "probability")
        return [(tag_id, probability, probability) for tag_id, probability in rows]
    if stored := stored_row(image, method):
        model, row = stored
        table = model.table
        columns = model.tag_ids[table.tags[row]], table.probabilities[row], table.scores[row]
        return list(zip(*(each.tolist() for each in columns), strict=True))
    return []
