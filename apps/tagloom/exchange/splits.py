"""A reproducible split for training, validation and testing that keeps related images together."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from tagloom.curation.duplicates import duplicate_groups
from tagloom.engine.fingerprints import components
from tagloom.galleries.models import Image

SPLITS = ("train", "validation", "test")


def split_images(
    images: QuerySet[Image], shares: Sequence[float], seed: int, *, by_gallery: bool
) -> Callable[[int], str]:
    """From an image's id to its split. The same paths, pictures and seed give the same result."""
    image_ids, groups = duplicate_groups(images)
    rows = images.filter(pk__lte=image_ids.max(initial=0)).values_list("pk", "gallery", "key")
    galleries, lots = np.zeros_like(image_ids), np.zeros_like(image_ids)
    for image_id, gallery_id, key in rows.iterator(10_000):
        row = image_ids.searchsorted(image_id)
        galleries[row] = gallery_id
        lots[row] = int.from_bytes(hashlib.sha256(f"{seed} {key}".encode()).digest()[:7])
    # One folder of photos says nothing about which of them belong together.
    by_gallery &= len(np.unique(galleries)) > 1 or images.exclude(gallery__video="").exists()
    if by_gallery:
        count, numbers = len(groups), np.unique(galleries, return_inverse=True)[1]
        groups = components(groups, count + numbers, 2 * count)[groups]
    groups = np.unique(groups, return_inverse=True)[1]

    sizes = np.bincount(groups)
    group_lots = np.zeros(len(sizes), np.int64)
    np.bitwise_xor.at(group_lots, groups, lots)
    # Line the groups up by lot, and cut the line where the shares say.
    order = np.argsort(group_lots)
    middles = (sizes[order].cumsum() - sizes[order] / 2) / max(len(groups), 1)
    split_of = np.empty(len(sizes), np.int8)
    split_of[order] = np.searchsorted(np.cumsum(shares)[:-1] / sum(shares), middles)
    empty = [SPLITS[n] for n, share in enumerate(shares) if share and n not in split_of]
    if by_gallery and empty:
        raise ValidationError(
            f"Keeping galleries together would leave the {empty[0]} set empty. "
            "Keep only duplicates together, or choose other shares."
        )
    rows_split = split_of[groups]
    # An image that has arrived since goes with the last.
    return lambda image_id: SPLITS[rows_split.take(image_ids.searchsorted(image_id), mode="clip")]
