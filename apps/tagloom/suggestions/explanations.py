"""Why a tag was proposed for an image: the neighbours that carried it, and their regions."""

from dataclasses import dataclass

import numpy as np

from tagloom.annotations.results import results_of
from tagloom.engine.lwtp.local_weights import Region
from tagloom.galleries.models import Image
from tagloom.projects.models import PreannotationMethod
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions.fused_live import prior_for
from tagloom.suggestions.preannotations import Guess, guesses, stored_row
from tagloom.suggestions.regions import region_of
from tagloom.suggestions.services import in_words

GUESSES = 8
CARRIERS = 5


@dataclass(frozen=True)
class Carrier:
    image: Image
    share: float  # of the neighbours' vote
    region: Region | None


@dataclass(frozen=True)
class Explanation:
    guess: Guess
    reason: str
    carriers: list[Carrier]


def explain_guesses(image: Image, method: str) -> list[Explanation]:
    project, vocabulary = image.project, vocabulary_at(image.project.revision)
    explanations = []
    for guess in guesses(image, {}, GUESSES, method):
        reason, shares = _grounds(image, method, vocabulary, guess.tag)
        shares = shares[:CARRIERS]
        images = project.images.in_bulk([image_id for image_id, _ in shares])
        weighted, tag_id = method == PreannotationMethod.LWTP, vocabulary.id_of(guess.tag)
        carriers = [
            Carrier(images[each], share, region_of(project, each, tag_id) if weighted else None)
            for each, share in shares
            if each in images  # or it has been deleted since
        ]
        explanations.append(Explanation(guess, reason, carriers))
    return explanations


def _grounds(
    image: Image, method: str, vocabulary: Vocabulary, tag: str
) -> tuple[str, list[tuple[int, float]]]:
    if method == PreannotationMethod.UPLOADED:
        return f"by {image.predictions.all()[0].model}", []
    if method != PreannotationMethod.FUSED and (stored := stored_row(image, method)):
        model, row = stored
        ids = model.image_ids[model.table.neighbours[row]].tolist()
        results, tag_id = results_of(ids), vocabulary.id_of(tag)
        shares = zip(ids, model.table.neighbour_weights[row].tolist(), strict=True)
        return "", [(each, share) for each, share in shares if share and results[each].get(tag_id)]
    prior, column = prior_for(image, vocabulary), vocabulary.column_of(tag)
    [reason] = prior.reasons(np.zeros(len(vocabulary), np.int8), [column])
    return in_words(reason, vocabulary), prior.grounds.carriers(column)
