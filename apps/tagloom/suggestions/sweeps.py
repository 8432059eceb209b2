"""Which images to show next in a sweep: one tag, many images."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np
from django.db.models import Exists, F, OuterRef

from tagloom.annotations.models import ResultingTag
from tagloom.annotations.results import gold_images
from tagloom.core.caches import RevisionCache
from tagloom.core.chunks import id_chunks
from tagloom.core.sql import LARGEST_INTEGER
from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.tagprop.spaces import centre_of
from tagloom.galleries.models import Duty
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.features import described, read_features
from tagloom.suggestions.fused_training import as_one_space
from tagloom.suggestions.names import names_at

# A larger project is ranked one pool at a time, so that memory and time stay bounded.
POOL, PAGES_A_POOL = 20_000, 5
MAX_EXAMPLES = 600  # of each kind: yes, no, and passed over
# A finished image without the tag probably lacks it, but nobody was asked.
PASSED_OVER_WEIGHT = 0.5


class Order(StrEnum):
    LIKELY = "likely"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Pool:
    image_ids: Ints
    vectors: Floats
    centre: Floats

    def vectors_of(self, project: Project, image_ids: list[int]) -> Floats:
        """Of those of the images that have one, wherever in the project they are."""
        inside = np.isin(self.image_ids, image_ids)
        parts = [self.vectors[inside]]
        if others := set(image_ids).difference(self.image_ids[inside].tolist()):
            ids, vectors = read_features(project.images.filter(pk__in=others), project.extractor)
            if len(ids):
                parts.append(as_one_space(project.extractor, vectors))
        return np.concatenate(parts)


_pools = RevisionCache[Pool](size=3)


def ranked_images(
    project: Project, tag_id: int, order: Order, turn: int
) -> list[tuple[int, float]]:
    """Ids and probabilities of images with features, best first. `turn` chooses among pools."""
    from tagloom.engine.sweep import Examples, tag_probabilities  # SciPy's optimisers load slowly

    pool = _pool(project, turn)
    if pool is None:
        return []
    kinds = [(pool.vectors_of(project, ids), weight) for ids, weight in _examples(project, tag_id)]
    counts = [len(vectors) for vectors, _ in kinds]
    examples = Examples(
        vectors=np.concatenate([vectors for vectors, _ in kinds]),
        present=np.repeat([True, False, False], counts),
        weights=np.repeat(np.array([weight for _, weight in kinds], np.float32), counts),
    )
    column = vocabulary_at(project.revision).ids.index(tag_id)
    name = names_at(project.revision, project.extractor, project.feature_length)[column]
    probabilities = tag_probabilities(pool.vectors, pool.centre, name, examples)
    best = np.argsort(
        -probabilities if order == Order.LIKELY else np.abs(probabilities - 0.5), kind="stable"
    )
    return list(zip(pool.image_ids[best].tolist(), probabilities[best].tolist(), strict=True))


_stretches = RevisionCache[list[tuple[int, int]]](size=64)


def _id_stretches(project: Project) -> list[tuple[int, int]]:
    """The first and last id of each pool."""

    def read(_: object) -> list[tuple[int, int]]:
        starts = [chunk[0] for chunk in id_chunks(project.images.all(), POOL)][1:]
        return [(first, end - 1) for first, end in pairwise([0, *starts, LARGEST_INTEGER])]

    newest = project.images.order_by("pk").values_list("pk", flat=True).last() or 0
    return _stretches.get((project.pk, project.revision.order), newest // POOL, read)


def _pool(project: Project, turn: int) -> Pool | None:
    stretches = _id_stretches(project)
    wanted = turn // PAGES_A_POOL % len(stretches)
    # Features are computed in the order of ids, so a later pool may have none yet.
    for stretch in (stretches[wanted], stretches[0]):
        images = project.images.filter(pk__range=stretch)
        if count := described(images, project.extractor).count():
            break
    else:
        return None

    def read(_: object) -> Pool:
        image_ids, vectors = read_features(images, project.extractor)
        vectors = as_one_space(project.extractor, vectors)
        return Pool(image_ids, vectors, centre_of(vectors))

    return _pools.get((project.pk, project.extractor, project.revision.order, stretch), count, read)


def _examples(project: Project, tag_id: int) -> list[tuple[list[int], float]]:
    """Yeses, noes and images passed over, each weighted to stand for all of its kind."""
    results = ResultingTag.objects.exclude(image__in=gold_images(project.pk))
    kinds = []
    for present in (True, False):
        newest = results.giving([tag_id], present).order_by("-pk").values_list("image", flat=True)
        kinds.append((list(newest[:MAX_EXAMPLES]), max(newest.count() / MAX_EXAMPLES, 1)))

    # These are spread evenly, since the newest would all be from one gallery.
    step = len(_id_stretches(project))
    sample = project.images.alias(rest=F("pk") % step).filter(rest=0).exclude(duty=Duty.GOLD)
    answered = Exists(ResultingTag.objects.filter(tag=tag_id, image=OuterRef("pk")))
    passed = sample.filter(~answered, newest_tag_id__gte=tag_id).order_by("pk")
    ids = list(passed.values_list("pk", flat=True))
    some = ids[:: -(-len(ids) // MAX_EXAMPLES) or 1]
    return [*kinds, (some, PASSED_OVER_WEIGHT * step * len(ids) / max(len(some), 1))]
