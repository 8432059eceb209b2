"""Perceptual hashes, which stay nearly the same when a picture is resized or recompressed."""

import hashlib
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tagloom.engine.arrays import Ints

SIDE, FREQUENCIES = 32, 8
COSINES = np.cos(np.pi / SIDE * np.outer(np.arange(1, FREQUENCIES + 1), np.arange(SIDE) + 0.5))
NEAR_BITS = 6  # of 64
BLOCKS = 9


def fingerprint(picture: Image.Image) -> int:
    """Whether each of the lowest frequencies is above their median."""
    grey = np.asarray(picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX), np.float64)
    spectrum = (COSINES @ grey @ COSINES.T).round(3)
    if not spectrum.any():  # plain or striped, so only its colours tell it from others
        colours = np.asarray(picture.convert("RGB").resize((8, 8), Image.Resampling.BOX), "<i2")
        digest = hashlib.sha256(((colours + 4) // 8).astype(np.uint8).tobytes()).digest()
        return int.from_bytes(digest[:8], signed=True)
    return int(np.packbits(spectrum > np.median(spectrum)).view("<i8")[0])


def near_duplicate_groups(fingerprints: Ints) -> Ints:
    """A number for each picture, shared along any chain of near-duplicates."""
    codes, places = np.unique(fingerprints.view(np.uint64), return_inverse=True)
    groups = np.arange(len(codes))
    # Bits that differ spoil a block each at most, so near codes are equal in the remaining ones.
    blocks = [sum(1 << bit for bit in range(first, 64, BLOCKS)) for first in range(BLOCKS)]
    for chosen in combinations(blocks, BLOCKS - NEAR_BITS):
        for first, second in _equal_pairs(codes & np.uint64(sum(chosen))):
            near = np.bitwise_count(codes[first] ^ codes[second]) <= NEAR_BITS
            first, second = groups[first[near]], groups[second[near]]
            if (first != second).any():
                groups = components(first, second, len(codes))[groups]
    return groups[places]


def _equal_pairs(keys: NDArray[np.uint64]) -> Iterator[tuple[Ints, Ints]]:
    """Every two places that have the same key, in batches about as long as the keys."""
    order = np.argsort(keys)
    keys, starts, step = keys[order], np.arange(len(keys)), 0
    batch: list[Ints] = []
    while len(starts):
        step += 1
        starts = starts[starts + step < len(keys)]
        starts = starts[keys[starts] == keys[starts + step]]
        batch.append(order[[starts, starts + step]])
        if not len(starts) or sum(each.size for each in batch) > len(keys):
            first, second = np.hstack(batch)
            yield first, second
            batch = []


def components(first: Ints, second: Ints, count: int) -> Ints:
    """The connected component of each of `count` nodes, given the two ends of each edge."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    return np.asarray(connected_components(edges, directed=False)[1], np.int64)
