"""Guesses that cross the API: another model's coming in, and ours for a picture that is sent."""

from collections.abc import Mapping
from uuid import uuid4

import numpy as np
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from tagloom.core.chunks import batched
from tagloom.core.sql import insert_rows
from tagloom.core.storage import project_folder
from tagloom.engine import fused
from tagloom.galleries.decoding import BadPictureError, decode
from tagloom.jobs.kinds import Progress, job
from tagloom.jobs.models import Job
from tagloom.jobs.services import enqueue
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions import fused_training, names
from tagloom.suggestions.extractors import extractor_for
from tagloom.suggestions.features import DETAIL
from tagloom.suggestions.models import Prediction
from tagloom.suggestions.preannotations import best_guesses

ROWS_AT_ONCE = 2500

# Probabilities by tag id, for each image id.
Predictions = Mapping[int, Mapping[int, float]]


def by_tag_id(guessed: Mapping[str, float], vocabulary: Vocabulary) -> dict[int, float]:
    """Where several names stand for one tag, as after a merge, the highest probability stays."""
    return {
        vocabulary.id_of(name): guessed[name] for name in sorted(guessed, key=guessed.__getitem__)
    }


def store_predictions(predictions: Predictions, model: str) -> None:
    """They replace the same images' earlier ones."""
    most = max(map(len, predictions.values()), default=0)
    for image_ids in batched(predictions, max(ROWS_AT_ONCE // max(most, 10), 1)):
        rows = [(each, *pair, model) for each in image_ids for pair in predictions[each].items()]
        with transaction.atomic():
            Prediction.objects.filter(image__in=image_ids).delete()
            insert_rows(Prediction, ("image", "tag", "probability", "model"), rows)


def start_tagging_picture(project: Project, content: bytes, count: int) -> Job:
    """The image model lives in the workers, so the picture goes there by way of the storage."""
    name = f"{project_folder(project.pk)}/sent/{uuid4().hex}"
    return enqueue(
        tag_picture, project.pk, name=default_storage.save(name, ContentFile(content)), count=count
    )


@job("Tag a picture that was sent", routine=True)
def tag_picture(project: Project, progress: Progress, name: str, count: int) -> list[object]:
    try:
        with default_storage.open(name) as file:
            pixels = decode(file, DETAIL).pixels
    except BadPictureError as error:
        default_storage.delete(name)
        raise ValidationError(f"The picture cannot be used, because {error}.") from error
    extractor = extractor_for(project, progress)
    names.embed_missing(project, extractor, progress)
    fused_training.train_if_missing(project, progress)
    revision = Revision.read(project.pk)
    vocabulary, guesses = vocabulary_at(revision), []
    if vocabulary:
        vector = fused_training.as_one_space(extractor.key, extractor.describe(pixels)[None])[0]
        nothing = np.zeros(0, np.int64)
        prior = fused_training.current(project).model.prior(
            0,
            vector,
            fused.Names.of(
                names.names_at(revision, extractor.key, extractor.length)[: len(vocabulary)]
            ),
            fused.Nearby(nothing, nothing, nothing.astype(np.int8), nothing),
        )
        guesses = best_guesses(prior, vocabulary, count)
    default_storage.delete(name)
    return [guess._asdict() for guess in guesses]
