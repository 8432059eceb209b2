"""What the fused model expects of one image, from the project as it is this instant."""

from collections.abc import Collection, Iterator
from threading import Lock

import numpy as np
from cachetools import LRUCache

from tagloom.core.caches import RevisionCache
from tagloom.engine import fused
from tagloom.engine.arrays import Floats
from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary
from tagloom.suggestions import fused_training
from tagloom.suggestions.features import read_picture_features
from tagloom.suggestions.fused_training import Fused, as_one_space
from tagloom.suggestions.live import live_results
from tagloom.suggestions.names import names_at

_priors = RevisionCache[fused.Prior](size=1024)
_recents = RevisionCache[fused.Recent](size=32)
_vectors: LRUCache[tuple[int, str], Floats] = LRUCache(8192)
_vectors_lock = Lock()


def prior_for(image: Image, vocabulary: Vocabulary, *, settled: bool = False) -> fused.Prior:
    """`settled` lets a person go on with the prior they have while others submit elsewhere."""
    revision = image.project.revision
    trained = fused_training.current(image.project)
    [vector] = _vectors_of([image.picture_id], trained)
    tags = len(vocabulary)

    def compute(_: object) -> fused.Prior:
        names = names_at(revision, trained.extractor, trained.feature_length)
        names = (
            np.pad(names, [(0, tags - len(names)), (0, 0)]) if len(names) < tags else names[:tags]
        )
        recent = _recent(revision, trained, vocabulary)
        return trained.model.prior(image.pk, vector, names, _nearby(image, vocabulary), recent)

    key = image.pk, tags, vector.any(), revision.vocabulary, revision.training, revision.order
    return _priors.get(key, 0 if settled else revision.results, compute)


def priors_of(
    project: Project, image_ids: Collection[int], vocabulary: Vocabulary
) -> Iterator[tuple[Image, fused.Prior]]:
    images = list(project.images.filter(pk__in=image_ids).order_by("gallery_id", "position"))
    _vectors_of([image.picture_id for image in images], fused_training.current(project))
    for image in images:
        yield image, prior_for(image, vocabulary)


def _vectors_of(picture_ids: list[int], trained: Fused) -> Floats:
    """A row for each picture; zeros where its feature is not computed yet."""
    extractor = trained.extractor
    with _vectors_lock:
        found = {each: _vectors.get((each, extractor)) for each in picture_ids}
    missing = [each for each, vector in found.items() if vector is None]
    for picture_id, stored in read_picture_features(missing, extractor).items():
        found[picture_id] = vector = as_one_space(extractor, stored[None])[0]
        with _vectors_lock:
            _vectors[picture_id, extractor] = vector
    vectors = np.zeros((len(picture_ids), trained.feature_length), np.float32)
    for row, picture_id in enumerate(picture_ids):
        if (known := found[picture_id]) is not None:
            vectors[row] = known
    return vectors


def _recent(revision: Revision, trained: Fused, vocabulary: Vocabulary) -> fused.Recent:
    def read(_: object) -> fused.Recent:
        results = live_results(revision).since(trained.results_revision)
        vectors = _vectors_of(results.images["picture_id"].tolist(), trained)
        return fused.Recent(results.images["id"], vectors, results.labels(vocabulary))

    key = revision.pk, trained.extractor, len(vocabulary)
    return _recents.get(key, revision.results + revision.training, read)


def _nearby(image: Image, vocabulary: Vocabulary) -> fused.Nearby:
    blocks = live_results(image.project.revision).around(image, fused.WINDOW)
    positions, columns, answers = map(
        np.concatenate, zip(*(block.entries(vocabulary) for block in blocks), strict=True)
    )
    offsets = positions - image.position
    images = np.concatenate([block.images for block in blocks])
    finished = images["position"][images["newest_tag_id"] > 0] - image.position
    others = offsets != 0
    return fused.Nearby(offsets[others], columns[others], answers[others], finished[finished != 0])
