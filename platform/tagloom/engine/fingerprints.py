"""Perceptual hashes, which stay nearly the same when a picture is resized or recompressed."""

import numpy as np
from PIL import Image

from tagloom.engine.arrays import Ints

SIDE, FREQUENCIES = 32, 8
COSINES = np.cos(np.pi / SIDE * np.outer(np.arange(1, FREQUENCIES + 1), np.arange(SIDE) + 0.5))
NEAR_BITS = 6  # of 64
QUERIES_AT_ONCE = 10_000


def fingerprint(picture: Image.Image) -> int:
    """Whether each of the lowest frequencies is above their median."""
    grey = np.asarray(picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX), np.float64)
    spectrum = (COSINES @ grey @ COSINES.T).round(3)
    return int(np.packbits(spectrum > np.median(spectrum)).view("<i8")[0])


def near_duplicate_groups(fingerprints: Ints) -> Ints:
    """A number for each picture, shared along any chain of near-duplicates."""
    import faiss

    distinct, places = np.unique(fingerprints, return_inverse=True)
    codes = distinct.view(np.uint8).reshape(-1, 8)
    # Codes within seven bits of each other are within one bit in one of their four quarters.
    index = faiss.IndexBinaryMultiHash(64, 4, 16)
    index.nflip = 1
    index.add(codes)
    pairs = [np.empty((2, 0), np.int64)]
    for start in range(0, len(codes), QUERIES_AT_ONCE):
        limits, _, found = index.range_search(codes[start : start + QUERIES_AT_ONCE], NEAR_BITS + 1)
        counts = np.diff(limits).astype(np.int64)
        pairs.append(np.stack([np.repeat(start + np.arange(len(counts)), counts), found]))
    first, second = np.hstack(pairs)
    return components(first, second, len(codes))[places]


def components(first: Ints, second: Ints, count: int) -> Ints:
    """The connected component of each of `count` nodes, given the two ends of each edge."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    return np.asarray(connected_components(edges, directed=False)[1], np.int64)
