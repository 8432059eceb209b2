"""A machine's guesses at each image's tags. They live in the model file, apart from all answers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagloom.annotations.arrays import Results
from tagloom.annotations.drafts import TagValues
from tagloom.engine.arrays import Ints
from tagloom.engine.preannotations import Preannotations
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import PreannotationMethod, Project, Revision
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions import registry
from tagloom.suggestions.encoder import siglip_for
from tagloom.suggestions.features import compute_missing, read_features

KEPT = 50  # tags an image


class Guess(NamedTuple):
    tag: str
    probability: float
    score: float


@dataclass(frozen=True)
class GuessTable:
    image_ids: Ints  # ascending; one for each row of `table`
    tag_ids: Ints  # one for each column number in it
    table: Preannotations


def guesses(image: Image, own: TagValues, method: str | None = None) -> list[Guess]:
    """Best first, without the tags that this person has refused."""
    revision = image.project.revision
    model = registry.current(revision, method or image.project.preannotation_method, GuessTable)
    if model is None:
        return []
    row = np.searchsorted(model.image_ids, image.pk)
    if row == len(model.image_ids) or model.image_ids[row] != image.pk:
        return []
    names, table = vocabulary_at(revision).names_by_id, model.table
    columns = model.tag_ids[table.tags[row]], table.probabilities[row], table.scores[row]
    return [
        Guess(names[tag_id], round(probability, 5), round(score, 5))
        for tag_id, probability, score in zip(*(each.tolist() for each in columns), strict=True)
        if probability > 0 and own.get(tag_id, True)
    ]


def update(project: Project, progress: Progress) -> None:
    from tagloom.engine import tagprop  # SciPy's optimisers would slow the web process's start

    if not project.images.exists():
        return
    extractor = siglip_for(project, progress)
    compute_missing(project.pk, extractor, progress)

    progress.report("Pre-annotating")
    revision = Revision.read(project.pk)
    image_ids, vectors = read_features(project.images.all(), extractor.key)
    inputs = f"results {revision.results}, {len(image_ids)} images, {extractor.key}"
    if registry.is_up_to_date(project.pk, PreannotationMethod.TAGPROP, inputs):
        return
    results = Results.read(project.images.all())
    results = results.where(np.isin(results.rows["id"], image_ids))
    vocabulary = Vocabulary.read(project.pk)
    table = tagprop.preannotate(
        [vectors],
        np.searchsorted(image_ids, results.images["id"]),
        results.labels(vocabulary),
        keep=KEPT,
        progress=lambda share: progress.report("Pre-annotating", share),
    )
    model = GuessTable(image_ids, vocabulary.id_array, table)
    registry.publish(project.pk, PreannotationMethod.TAGPROP, model, inputs)
