"""Vectors that describe pictures: computed once, in chunks, and read back as a matrix."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from PIL.Image import Image as Pixels

from tagloom.core.sql import prepared
from tagloom.engine.arrays import Floats, Ints
from tagloom.galleries.models import Image, Picture
from tagloom.galleries.pictures import read_pixels
from tagloom.jobs.kinds import Progress
from tagloom.suggestions.models import Feature

STORED = np.dtype("<f2")
DETAIL = 640  # pixels along the longer side that an extractor is given at least
THREADS = min(os.cpu_count() or 1, 16)


@dataclass(frozen=True)
class Extractor:
    key: str
    activity: str  # what the manager reads while it runs
    length: int
    describe: Callable[[Pixels], Floats]
    describe_text: Callable[[str], Floats] | None = None  # if it has words in the same space


def pack(vector: Floats) -> bytes:
    return vector.astype(STORED).tobytes()


def unpack(stored: bytes | bytearray) -> Floats:
    return np.frombuffer(stored, STORED).astype(np.float32)


def compute_missing(
    images: QuerySet[Image], extractor: Extractor, progress: Progress
) -> Iterator[int]:
    """Describe the images a chunk at a time, and yield how many are described after each."""

    def feature(picture: Picture) -> Feature:
        vector = extractor.describe(read_pixels(picture, DETAIL))
        return Feature(extractor=extractor.key, picture=picture, vector=pack(vector))

    missing = undescribed(images, extractor.key).select_related("picture").order_by("pk")
    total, last = images.count(), 0
    done = total - missing.count()
    with ThreadPoolExecutor(THREADS) as pool:
        while chunk := list(missing.filter(pk__gt=last)[: 8 * THREADS]):
            progress.report(extractor.activity, done / max(total, done + len(chunk)))
            features = list(pool.map(feature, {image.picture for image in chunk}))
            with transaction.atomic():
                Feature.objects.bulk_create(features, ignore_conflicts=True)
            done, last = done + len(chunk), chunk[-1].pk
            yield done
            progress.checkpoint()


def _own_feature(extractor_key: str) -> QuerySet[Feature]:
    """As a subquery. Given a join, SQLite may read every feature for each image."""
    return Feature.objects.filter(extractor=extractor_key, picture=OuterRef("picture"))


def described(images: QuerySet[Image], extractor_key: str) -> QuerySet[Image]:
    return images.filter(Exists(_own_feature(extractor_key)))


def undescribed(images: QuerySet[Image], extractor_key: str) -> QuerySet[Image]:
    return images.filter(~Exists(_own_feature(extractor_key)))


def read_features(images: QuerySet[Image], extractor_key: str) -> tuple[Ints, Floats]:
    """The ascending ids of those images that have the feature, and a vector for each."""
    stored = Subquery(_own_feature(extractor_key).values("vector"))
    ids, content = [], bytearray()
    for image_id, vector in images.order_by("pk").values_list("pk", stored).iterator():
        if vector is not None:
            ids.append(image_id)
            content += vector
    return np.array(ids, np.int64), unpack(content).reshape(len(ids), -1 if ids else 0)


def features_of(
    image_ids: Ints, images: QuerySet[Image], extractor_key: str, length: int
) -> Floats:
    """A row for each of these ascending ids among `images`; zeros where there is no feature yet."""
    found_ids, found = read_features(images, extractor_key)
    if np.array_equal(found_ids, image_ids) and len(found):
        return found
    vectors = np.zeros((len(image_ids), length), np.float32)
    _, rows, found_rows = np.intersect1d(image_ids, found_ids, return_indices=True)
    if len(rows):
        vectors[rows] = found[found_rows]
    return vectors


@prepared
def _stored(picture_ids: list[int], extractor_key: str) -> QuerySet[Feature, tuple[int, Any]]:
    features = Feature.objects.filter(picture__in=picture_ids, extractor=extractor_key)
    return features.values_list("picture", "vector")


def read_picture_features(picture_ids: list[int], extractor_key: str) -> dict[int, Floats]:
    rows = _stored(picture_ids, extractor_key) if extractor_key else []
    return {picture_id: unpack(vector) for picture_id, vector in rows}
