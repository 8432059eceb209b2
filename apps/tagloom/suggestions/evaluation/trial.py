"""A project's finished images, split into those to train on and those to score on."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.core.exceptions import ValidationError

from tagloom.engine import fused
from tagloom.engine.arrays import Bools
from tagloom.projects.models import Project
from tagloom.suggestions import fused_training
from tagloom.suggestions.dataset import Dataset

MAX_HELD_OUT = 2000


@dataclass(frozen=True)
class Trial:
    training: Dataset
    held_out: Dataset

    @classmethod
    def split(cls, project: Project, held_out: Collection[int] | float, seed: int = 0) -> Self:
        """Hold out the given images, or a share of them at random."""
        data = Dataset.read(project)
        data = data.only(data.image_ids[data.results.images["finished"] > 0])
        if not len(data.image_ids):
            raise ValidationError(
                "There is nothing to score: the project has no finished images. Submit some, or "
                "import labels. Sweeps and starting tags finish none."
            )
        if isinstance(held_out, float):
            count = min(max(round(held_out * len(data.image_ids)), 1), MAX_HELD_OUT)
            chosen = np.random.default_rng(seed).permutation(data.image_ids)[:count]
        else:
            chosen = np.array(list(held_out), np.int64)
        trial = cls(data.only(np.setdiff1d(data.image_ids, chosen)), data.only(chosen))
        if not (len(trial.training.image_ids) and trial.truth.any()):
            raise ValidationError(
                f"Of {len(data.image_ids):,} finished images, {len(trial.held_out.image_ids):,} "
                "are held out. Some must be left to train on, and the held-out ones need tags."
            )
        return trial

    @cached_property
    def truth(self) -> Bools:
        """(held-out images, tags). A tag that nobody gave counts as absent."""
        truth: Bools = self.held_out.labels.positives().toarray() > 0
        return truth

    @cached_property
    def fused_priors(self) -> list[fused.Prior]:
        corpus = fused_training.corpus_of(self.training)
        model = fused.fit(corpus, seed=0, threshold=self.training.project.rbm_threshold)
        return list(model.priors(corpus, fused_training.images_of(self.held_out)))
