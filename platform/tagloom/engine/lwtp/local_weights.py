"""Local tag weights (equation 10): a tag is passed on in proportion to the area that it covers.

An object claims the salient cells that its picture shares with similar pictures having the same
tag. A scene or material claims the shared cells of the rest. Tags split the cells they both claim.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagloom.engine.arrays import Bools, Floats, Ints
from tagloom.engine.lwtp import regions
from tagloom.engine.lwtp.wordnet import Kind, kind_of
from tagloom.engine.neighbours import Neighbours, chunks

# The region descriptors of the given rows of the project, (rows, regions.LENGTH).
Descriptors = Callable[[Ints], Floats]

# Areas relative to the tag's mean count only within these bounds, as regions are rough.
AREA_BOUNDS = (0.25, 4.0)


@dataclass(frozen=True)
class Region:
    mask: Floats  # (GRID, GRID) over the whole picture, from 0 to 1
    weight: float  # 1 for a region of the tag's usual size
    kind: Kind
    partners: Ints  # the rows that it was co-segmented with


@dataclass(frozen=True)
class Claims:
    """One entry for each yes, grouped by image."""

    rows: Ints
    tags: Ints
    is_object: Bools
    is_scene: Bools
    partners: Ints  # (entries, SN): rows of similar images with the same tag, or -1

    @classmethod
    def find(
        cls,
        positives: csr_array,
        labelled_rows: Ints,
        similar: Neighbours,
        tag_names: Sequence[str],
        cosegmented: int,
    ) -> Self:
        """`positives` and `similar` have one row for each of `labelled_rows`."""
        images, tags = (each.astype(np.int64) for each in positives.nonzero())
        tagged = positives.astype(bool).toarray()
        partners = np.full((len(images), cosegmented), -1)
        for chunk in chunks(len(images), similar.index.shape[1]):
            candidates = similar.index[images[chunk]]
            suitable = tagged[candidates, tags[chunk, None]] & (candidates != images[chunk, None])
            place = suitable.cumsum(axis=1) - 1
            entry, at = np.nonzero(suitable & (place < cosegmented))
            partners[chunk][entry, place[entry, at]] = labelled_rows[candidates[entry, at]]
        kinds = np.array([kind_of(name) for name in tag_names], str)[tags]
        return cls(labelled_rows[images], tags, kinds == Kind.OBJECT, kinds == Kind.SCENE, partners)

    @classmethod
    def none(cls) -> Self:
        numbers, flags = np.empty(0, np.int64), np.empty(0, np.bool_)
        return cls(numbers, numbers, flags, flags, np.empty((0, 0), np.int64))

    def masks(self, entries: Ints, descriptors: Descriptors) -> Floats:
        """(entries, CELLS) for `entries` that include all of each image's."""
        rows, partners = self.rows[entries], self.partners[entries]
        own = descriptors(rows)
        common = np.zeros((len(entries), regions.CELLS), np.float32)
        for partner in partners.T:
            has = partner >= 0
            if has.any():
                common[has] += regions.shared(own[has], descriptors(partner[has]))
        found = (partners >= 0).sum(axis=1, keepdims=True, dtype=np.float32)
        # With nothing to be co-segmented with, saliency decides alone.
        common = (common + (found == 0)) / np.maximum(found, 1)
        salient = regions.foreground(own)
        claims = common * (
            self.is_object[entries, None] * salient + self.is_scene[entries, None] * (1 - salient)
        )
        image = np.unique(rows, return_inverse=True)[1]
        totals = np.zeros_like(claims)
        np.add.at(totals, image, claims)
        masks: Floats = claims / np.maximum(totals[image], 1)
        return masks

    def relative_areas(self, descriptors: Descriptors) -> Floats:
        """Each region's area over the mean of its tag's; 1 for a tag that WordNet lacks."""
        areas = np.zeros(len(self.rows), np.float32)
        bounds = np.append(np.flatnonzero(np.diff(self.rows, prepend=-1)), len(self.rows))
        for images in chunks(len(bounds) - 1, 4 * regions.CELLS**2):
            entries = np.arange(bounds[images.start], bounds[images.stop])
            areas[entries] = self.masks(entries, descriptors).mean(axis=1)
        usual = np.bincount(self.tags, areas)[self.tags] / np.bincount(self.tags)[self.tags]
        relative = np.divide(areas, usual, out=np.ones_like(areas), where=usual > 1e-6)
        return np.clip(relative, *AREA_BOUNDS)


@dataclass(frozen=True)
class LocalWeights:
    claims: Claims
    weights: Floats  # v(j, w) for each of the claims

    def applied(self, matrix: csr_array, labelled_rows: Ints) -> csr_array:
        """Y · v for a (labelled images, tags) matrix that has 1 for each yes."""
        order = np.argsort(labelled_rows)
        images = order[np.searchsorted(labelled_rows, self.claims.rows, sorter=order)]
        return matrix + csr_array((self.weights - 1, (images, self.claims.tags)), matrix.shape)

    def region(self, row: int, tag: int, descriptors: Descriptors) -> Region | None:
        """The region behind a weight, or None unless the image was trained on with that tag."""
        claims = self.claims
        entries = np.flatnonzero(claims.rows == row)
        (places,) = np.nonzero(claims.tags[entries] == tag)
        if not len(places):
            return None
        entry = entries[places[0]]
        mask = claims.masks(entries, descriptors)[places[0]].reshape(regions.GRID, regions.GRID)
        kind = Kind.SCENE if claims.is_scene[entry] else Kind.UNKNOWN
        partners = claims.partners[entry]
        return Region(
            mask,
            float(self.weights[entry]),
            Kind.OBJECT if claims.is_object[entry] else kind,
            partners[partners >= 0],
        )
