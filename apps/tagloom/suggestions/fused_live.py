"""What the fused model expects of one image, from the project as it is this instant."""

from collections.abc import Collection, Iterator
from threading import Lock
from typing import NamedTuple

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

_vectors: LRUCache[tuple[int, str], Floats] = LRUCache(8192)
_vectors_lock = Lock()


class Setting(NamedTuple):
    """What all of a project's images share at one moment."""

    basis: tuple[str, bytes]  # the extractor, and the centre of the model
    names: fused.Names
    recent: fused.Memory


_settings = RevisionCache[Setting](size=32)
# In tags, of which a prior's other parts weigh as much as 2,000: about 100 MB at most.
_priors = RevisionCache[tuple[fused.Prior, bool]](
    2_500_000, lambda held: len(held[0].logits) + 2000
)


def prior_for(image: Image, vocabulary: Vocabulary, *, settled: bool = False) -> fused.Prior:
    """`settled` lets a person go on with the prior they have, until their screen is refreshed."""
    revision = image.project.revision
    key = image.pk, len(vocabulary), revision.vocabulary
    if settled and (held := _priors.peek(key)) and held[1]:
        return held[0]
    trained = fused_training.current(image.project)
    [vector] = _vectors_of([image.picture_id], trained)
    has_picture = bool(vector.any())

    def compute(_: object) -> tuple[fused.Prior, bool]:
        _, names, recent = _setting(revision, trained, vocabulary)
        nearby = _nearby(image, vocabulary)
        return trained.model.prior(image.pk, vector, names, nearby, recent), has_picture

    if settled and held and not has_picture:
        return held[0]
    return _priors.get(key, 2 * _moment(revision) + has_picture, compute)[0]


def sees_picture(image: Image) -> bool:
    return bool(_vectors_of([image.picture_id], fused_training.current(image.project)).any())


def _moment(revision: Revision) -> int:
    return revision.results + revision.training + revision.order


def priors_of(
    project: Project, image_ids: Collection[int], vocabulary: Vocabulary
) -> Iterator[tuple[Image, fused.Prior]]:
    images = list(project.images.filter(pk__in=image_ids).order_by("gallery_id", "position"))
    trained = fused_training.current(project)
    _, names, recent = _setting(project.revision, trained, vocabulary)
    vectors = _vectors_of([image.picture_id for image in images], trained)
    ids, nearby = np.array([each.pk for each in images]), [_nearby(e, vocabulary) for e in images]
    return zip(images, trained.model.live_priors(ids, vectors, names, nearby, recent), strict=True)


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


def _setting(revision: Revision, trained: Fused, vocabulary: Vocabulary) -> Setting:
    tags, centre = len(vocabulary), trained.model.centre
    basis = trained.extractor, centre.tobytes()

    def read(earlier: Setting | None) -> Setting:
        vectors = names_at(revision, trained.extractor, trained.feature_length)
        if earlier and earlier.names.vectors is vectors and len(vectors) == tags:
            names = earlier.names
        elif len(vectors) == tags:
            names = fused.Names.of(vectors)
        else:
            names = fused.Names.of(
                np.pad(vectors[:tags], [(0, max(tags - len(vectors), 0)), (0, 0)])
            )
        results = live_results(revision).since(trained.results_revision)
        pictures = results.images["picture_id"]
        known = earlier.recent if earlier and earlier.basis == basis else None
        recent = (known or fused.Memory.empty(len(centre))).renewed(
            results.images["id"],
            lambda rows: _vectors_of(pictures[rows].tolist(), trained),
            results.labels(vocabulary),
            centre,
        )
        return Setting(basis, names, recent)

    held = _settings.get(revision.pk, _moment(revision) + revision.vocabulary, read)
    # Another thread may have got ahead, to a new tag or model.
    return held if (held.basis, len(held.names)) == (basis, tags) else read(held)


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
