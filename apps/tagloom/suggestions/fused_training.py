"""Train a project's fused model, which serves both suggestions and pre-annotations."""

from dataclasses import dataclass

import numpy as np
from django.db import transaction

from tagloom.annotations.arrays import labelled
from tagloom.engine import fused
from tagloom.engine.arrays import Floats, unit_rows
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import Project, Revision
from tagloom.suggestions import registry
from tagloom.suggestions.dataset import Dataset
from tagloom.suggestions.extractors import feature_blocks
from tagloom.suggestions.features import described, features_of
from tagloom.suggestions.names import Names, names_at

METHOD = "fused"


@dataclass(frozen=True)
class Fused:
    results_revision: int
    extractor: str
    feature_length: int
    vectors: int  # how many of the finished images and tags had one
    model: fused.Model


def current(project: Project) -> Fused:
    """The trained model, or until there is one, the model that knows only the tags' names."""
    trained = registry.current(project.revision, METHOD, Fused)
    if trained:
        return trained
    length = project.feature_length
    return Fused(0, project.extractor, length, 0, fused.Model.untrained(length))


def as_one_space(extractor_key: str, vectors: Floats) -> Floats:
    """Unit vectors in which each kind of feature has an equal say."""
    blocks = feature_blocks(extractor_key, vectors)
    return vectors if len(blocks) == 1 else unit_rows(np.hstack([unit_rows(b) for b in blocks]))


def images_of(data: Dataset) -> fused.Images:
    project, rows = data.project, data.results.images
    images = labelled(project.images.all())
    vectors = features_of(data.image_ids, images, project.extractor, project.feature_length)
    vectors = as_one_space(project.extractor, vectors)
    return fused.Images(rows["id"], vectors, rows["gallery_id"], rows["position"])


def corpus_of(data: Dataset) -> fused.Corpus:
    names = Names.read(data.vocabulary, data.project.extractor, data.project.feature_length)
    return fused.Corpus(images_of(data), data.labels, names.vectors)


def is_chosen(project: Project) -> bool:
    return METHOD in (project.suggestion_method, project.preannotation_method)


def lacks_features(project: Project) -> bool:
    """Whether the model in use was trained without a good part of the vectors there are now."""
    trained = registry.current(Revision.read(project.pk), METHOD, Fused)
    if trained is None or not is_chosen(project):
        return False
    return trained.extractor != project.extractor or _count_vectors(project) > 1.1 * trained.vectors


def _count_vectors(project: Project) -> int:
    names = names_at(Revision.read(project.pk), project.extractor, project.feature_length)
    pictures = described(labelled(project.images.all()), project.extractor)
    return pictures.count() + int(names.any(axis=1).sum())


def train(project: Project, progress: Progress) -> None:
    project.refresh_from_db()  # another job may just have loaded the extractor
    revision, vectors = Revision.read(project.pk), _count_vectors(project)

    def fit() -> Fused:
        corpus = corpus_of(Dataset.read(project))
        model = fused.fit(
            corpus,
            seed=0,
            threshold=project.rbm_threshold,
            progress=lambda share: progress.report("Training the fused model", share),
        )
        if recall := model.held_out_recall:
            with transaction.atomic():
                project.model_scores.create(images=corpus.labels.images, recall=recall)
        return Fused(revision.results, project.extractor, project.feature_length, vectors, model)

    inputs = [
        revision.results,
        revision.vocabulary,
        revision.order,
        project.rbm_threshold,
        project.extractor,
        vectors,
    ]
    registry.renew(project.pk, METHOD, inputs, fit)


def train_if_missing(project: Project, progress: Progress) -> None:
    trained = registry.current(Revision.read(project.pk), METHOD, Fused)
    if trained is None or trained.extractor != project.extractor:
        train(project, progress)
    project.revision = Revision.read(project.pk)
