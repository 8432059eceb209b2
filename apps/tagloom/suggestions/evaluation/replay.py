"""Replay the held-out images with a simulated annotator, who answers every suggestion truly."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from tagloom.engine import local, simulation
from tagloom.engine.arrays import Floats
from tagloom.engine.labels import Answers
from tagloom.engine.paper import Paper
from tagloom.projects.models import SuggestionMethod
from tagloom.suggestions import cooccurrence
from tagloom.suggestions.evaluation.trial import Trial

FREQUENCY = "frequency"


class Replay:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    def effort(self, method: str) -> simulation.Effort:
        """`method` is a suggestion method, or FREQUENCY for the commonest tags first."""
        methods: list[simulation.Suggest]
        if method == SuggestionMethod.FUSED:
            methods = [simulation.highest_first(prior.given) for prior in self.trial.fused_priors]
        elif method == FREQUENCY:
            methods = [simulation.highest_first(lambda _: self.frequency)] * len(self.trial.truth)
        else:
            methods = [partial(_columns, paper, method) for paper in self.papers]
        return simulation.replay(methods, self.trial.truth)

    def precision_by_recall(self, method: str) -> Floats:
        """The ITS paper's figure 2, for the RBM or for the fused model."""
        if method == SuggestionMethod.FUSED:
            scores = [prior.given for prior in self.trial.fused_priors]
            return simulation.precision_by_recall(scores, self.trial.truth, seed=0)
        return simulation.precision_by_recall(
            [each.rbm for each in self.papers], self.trial.truth, seed=0
        )

    @cached_property
    def frequency(self) -> Floats:
        return self.trial.training.labels.positive_counts().astype(np.float32)

    @cached_property
    def papers(self) -> list[Paper]:
        return list(self._papers())

    def _papers(self) -> Iterator[Paper]:
        training = self.trial.training
        model, vocabulary = cooccurrence.fit(training), training.vocabulary
        for image in self.trial.held_out.results.images:
            gallery = training.results.where(
                training.results.rows["gallery_id"] == image["gallery_id"]
            )
            positions, columns, answers = gallery.entries(vocabulary)
            weights = local.local_weights(
                positions - image["position"], columns, answers, len(vocabulary)
            )
            yield Paper(
                rbm=partial(model.marginals, vocabulary=vocabulary, seed=int(image["id"])),
                local=weights.copy,
                frequency=self.frequency.copy,
            )


def _columns(paper: Paper, method: str, known: Answers, count: int) -> list[int]:
    return [candidate.column for candidate in paper.suggest(method, known, count)]
