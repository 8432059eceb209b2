"""Which images to show next in a sweep: one tag, many images."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from django.db.models import Exists, OuterRef

from tagloom.annotations.models import ResultingTag
from tagloom.annotations.results import gold_images
from tagloom.core.caches import RevisionCache
from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.tagprop.spaces import centre_of
from tagloom.galleries.models import Duty
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.features import described, read_features
from tagloom.suggestions.fused_training import as_one_space
from tagloom.suggestions.names import names_at

# A larger project is ranked one pool at a time, so that memory and time stay bounded.
POOL = 20_000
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


def _pool(project: Project, turn: int) -> Pool | None:
    images = described(project.images.all(), project.extractor).order_by("pk")
    count = images.count()
    if not count:
        return None
    start = turn % -(-count // POOL) * POOL

    def read(_: object) -> Pool:
        chosen = project.images.filter(pk__in=images.values("pk")[start : start + POOL])
        image_ids, vectors = read_features(chosen, project.extractor)
        vectors = as_one_space(project.extractor, vectors)
        return Pool(image_ids, vectors, centre_of(vectors))

    key = project.pk, project.extractor, project.revision.order, start
    return _pools.get(key, min(count, start + POOL), read)


def _examples(project: Project, tag_id: int) -> list[tuple[list[int], float]]:
    """The newest yeses, noes and images passed over, each weighted to stand for all of its kind."""
    results = ResultingTag.objects.filter(tag=tag_id)
    passed_over = project.images.exclude(duty=Duty.GOLD).filter(
        ~Exists(results.filter(image=OuterRef("pk"))), newest_tag_id__gte=tag_id
    )
    results = results.exclude(image__in=gold_images(project.pk))
    kinds = [
        (results.filter(present=True).order_by("-pk").values_list("image", flat=True), 1.0),
        (results.filter(present=False).order_by("-pk").values_list("image", flat=True), 1.0),
        # By digest, which is as good as at random: the newest would all be from one gallery.
        (passed_over.order_by("picture__digest").values_list("pk", flat=True), PASSED_OVER_WEIGHT),
    ]
    return [
        (list(ids[:MAX_EXAMPLES]), weight * max(ids.count() / MAX_EXAMPLES, 1))
        for ids, weight in kinds
    ]
