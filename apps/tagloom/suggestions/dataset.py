"""A project's finished images as the engine takes them: what every model is trained on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tagloom.annotations.arrays import Results
from tagloom.engine.arrays import Ints
from tagloom.engine.labels import Labels
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import Vocabulary


@dataclass(frozen=True)
class Dataset:
    project: Project
    results: Results
    vocabulary: Vocabulary

    @classmethod
    def read(cls, project: Project) -> Self:
        results = Results.read(project.images.all())
        return cls(project, results, Vocabulary.read(project.pk))  # second, to have all their tags

    @property
    def image_ids(self) -> Ints:
        return self.results.images["id"]

    @cached_property
    def labels(self) -> Labels:
        return self.results.labels(self.vocabulary)

    def only(self, image_ids: Ints) -> Self:
        return replace(
            self, results=self.results.where(np.isin(self.results.rows["id"], image_ids))
        )
