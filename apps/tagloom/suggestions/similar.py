"""Find a project's finished images that look like given vectors, and tell their tags."""

from dataclasses import dataclass
from itertools import chain
from typing import TypedDict

from django.core.exceptions import ValidationError

from tagloom.annotations.arrays import labelled
from tagloom.annotations.results import names_with, results_of
from tagloom.core.caches import RevisionCache
from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.index import Index
from tagloom.engine.tagprop.spaces import about, centre_of
from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.suggestions.features import described, read_features
from tagloom.suggestions.fused_training import as_one_space

MAX_VECTORS = 100
MAX_SIMILAR = 50
MAX_CONSULTED = 50_000  # images; the web process builds and holds their index
# The index is built again once this share of the images has changed, so that it keeps up cheaply.
STALE_SHARE = 0.05


class Similar(TypedDict):
    id: int
    similarity: float
    tags: list[str]


@dataclass(frozen=True)
class _Shelf:
    changes: int  # that the project had been through
    image_ids: Ints
    centre: Floats
    index: Index


_shelves = RevisionCache[_Shelf](size=4)


def similar_images(
    project: Project, extractor_key: str, vectors: Floats, count: int
) -> list[list[Similar]]:
    finished = labelled(project.images.filter(finished=True))
    latest = Image.objects.filter(pk__in=finished.order_by("-revision")[:MAX_CONSULTED])
    if not (usable_count := described(latest, extractor_key).count()):
        raise ValidationError(
            f"No finished image of “{project.slug}” has the features {extractor_key}. Both "
            "projects need the same feature set, and that one must have been trained."
        )

    revision = Revision.read(project.pk)
    changes = 2 * revision.results + usable_count  # it also rises when images are reopened

    def shelve(earlier: _Shelf | None) -> _Shelf:
        if earlier and changes - earlier.changes < STALE_SHARE * len(earlier.image_ids):
            return earlier
        image_ids, stored = read_features(latest, extractor_key)
        stored = as_one_space(extractor_key, stored)
        centre = centre_of(stored)
        return _Shelf(changes, image_ids, centre, Index.of(about(stored, centre)))

    shelf = _shelves.get((project.pk, extractor_key, revision.order), changes, shelve)
    if vectors.shape[1] != len(shelf.centre):
        raise ValidationError(f"Vectors of {extractor_key} have {len(shelf.centre)} values.")
    found = shelf.index.search(about(as_one_space(extractor_key, vectors), shelf.centre), count)
    ids = shelf.image_ids[found.index].tolist()
    usable = set(finished.filter(pk__in=set(chain(*ids))).values_list("pk", flat=True))
    results = results_of(usable)
    vocabulary = current_vocabulary(project.pk)
    return [
        [
            Similar(
                id=each,
                similarity=round(cosine, 4),
                tags=names_with(True, results[each], vocabulary),
            )
            for each, cosine in zip(row, cosines, strict=True)
            if each in usable and cosine >= -1  # an empty place is minus infinity
        ]
        for row, cosines in zip(ids, found.similarities.tolist(), strict=True)
    ]
