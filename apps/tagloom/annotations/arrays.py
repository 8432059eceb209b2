"""Resulting tags as arrays, for the engine."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from django.db.models import Case, QuerySet, When
from django.db.models.functions import Coalesce
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagloom.core.sql import prepared
from tagloom.engine.arrays import Ints
from tagloom.engine.labels import NO, YES, Answers, Labels
from tagloom.galleries.models import Duty, Image
from tagloom.projects.vocabulary import Vocabulary

IMAGE_FIELDS = (
    "id",
    "gallery_id",
    "position",
    "picture_id",
    "newest_tag_id",
    "revision",
    "finished",
)
ROW = np.dtype([*((name, np.int64) for name in (*IMAGE_FIELDS, "tag")), ("answer", np.int8)])


def labelled(images: QuerySet[Image]) -> QuerySet[Image]:
    """Those that have been submitted or swept. Gold is left out, so that no model gives it away."""
    return images.filter(revision__gt=0).exclude(duty=Duty.GOLD)


def _rows(images: QuerySet[Image]) -> QuerySet[Image, tuple[Any, ...]]:
    answer = Case(
        When(results__present=True, then=YES), When(results__present=False, then=NO), default=0
    )
    tag = Case(When(results__present__isnull=False, then="results__tag_id"))
    return labelled(images).values_list(*IMAGE_FIELDS, Coalesce(tag, 0), answer)


@prepared
def _changed_rows(project_id: int, revision: int) -> QuerySet[Image, tuple[Any, ...]]:
    return _rows(Image.objects.filter(project=project_id, revision__gt=revision))


@dataclass(frozen=True, eq=False)
class Results:
    """Labelled images, a row for each resulting tag. Tag 0 stands where there is none."""

    rows: NDArray[Any]
    _entries: dict[str, tuple[Vocabulary, tuple[Ints, Ints, Answers]]] = field(default_factory=dict)

    @classmethod
    def read(cls, images: QuerySet[Image]) -> Self:
        return cls(np.fromiter(_rows(images).iterator(10_000), ROW))

    @classmethod
    def changed_since(cls, project_id: int, revision: int) -> Self:
        return cls(np.array(_changed_rows(project_id, revision), ROW))

    def where(self, mask: NDArray[np.bool_]) -> Self:
        return type(self)(self.rows[mask])

    def replacing(self, image_ids: Collection[int], rows: NDArray[Any]) -> Self:
        kept = self.rows[~np.isin(self.rows["id"], np.array(image_ids))]
        return type(self)(np.concatenate([kept, rows], dtype=ROW))

    @cached_property
    def images(self) -> NDArray[Any]:
        """One row for each image, in order of id."""
        return self.rows[np.unique(self.rows["id"], return_index=True)[1]]

    def entries(self, vocabulary: Vocabulary) -> tuple[Ints, Ints, Answers]:
        """The gallery position, tag column and answer of each resulting tag."""
        # Suggestions ask this of the same results over and over.
        held = self._entries.get("latest")
        if held is None or held[0] is not vocabulary:
            columns = vocabulary.columns_of_ids(self.rows["tag"])
            known = columns >= 0
            parts = self.rows["position"][known], columns[known], self.rows["answer"][known]
            held = self._entries["latest"] = vocabulary, parts
        return held[1]

    def labels(self, vocabulary: Vocabulary) -> Labels:
        """The answers, with a row for each of `images` and a column for each tag."""
        columns = vocabulary.columns_of_ids(self.rows["tag"])
        known = columns >= 0
        rows = np.searchsorted(self.images["id"], self.rows["id"][known])
        answers = csr_array(
            (self.rows["answer"][known], (rows, columns[known])),
            shape=(len(self.images), len(vocabulary)),
        )
        existed = np.searchsorted(vocabulary.id_array, self.images["newest_tag_id"], side="right")
        return Labels.of(answers, existed)
