"""Vectors that describe pictures: computed once, in chunks, and read back as a matrix."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from PIL.Image import Image as Pixels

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
    describe: Callable[[Pixels], Floats]


def compute_missing(project_id: int, extractor: Extractor, progress: Progress) -> None:
    def feature(picture: Picture) -> Feature:
        vector = extractor.describe(read_pixels(picture, DETAIL))
        return Feature(
            extractor=extractor.key, picture=picture, vector=vector.astype(STORED).tobytes()
        )

    images = Image.objects.filter(project=project_id)
    stored = Feature.objects.filter(extractor=extractor.key, picture=OuterRef("picture"))
    missing = images.filter(~Exists(stored)).select_related("picture").order_by("pk")
    total, left, last = images.count(), missing.count(), 0
    with ThreadPoolExecutor(THREADS) as pool:
        while chunk := list(missing.filter(pk__gt=last)[: 8 * THREADS]):
            progress.report(extractor.activity, 1 - max(left, 0) / max(total, 1))
            features = list(pool.map(feature, {image.picture for image in chunk}))
            with transaction.atomic():
                Feature.objects.bulk_create(features, ignore_conflicts=True)
            left, last = left - len(chunk), chunk[-1].pk
            progress.checkpoint()


def read_features(images: QuerySet[Image], extractor_key: str) -> tuple[Ints, Floats]:
    """The ascending ids of those images that have the feature, and a vector for each."""
    described = images.filter(picture__features__extractor=extractor_key).order_by("pk")
    ids, content = [], bytearray()
    for image_id, vector in described.values_list("pk", "picture__features__vector").iterator():
        ids.append(image_id)
        content += vector
    vectors = np.frombuffer(content, STORED).reshape(len(ids), -1 if ids else 0)
    return np.array(ids, np.int64), vectors.astype(np.float32)
