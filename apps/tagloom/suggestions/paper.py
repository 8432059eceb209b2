"""The ITS paper's suggestions: the RBM, nearby images, or half of each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagloom.annotations.models import Source
from tagloom.engine import local
from tagloom.engine.labels import YES, Answers
from tagloom.engine.mix import Candidate, best, mix
from tagloom.galleries.models import Image
from tagloom.projects.models import SuggestionMethod
from tagloom.projects.vocabulary import Vocabulary
from tagloom.suggestions import cooccurrence
from tagloom.suggestions.live import live_results


@dataclass(frozen=True)
class PaperSuggester:
    image: Image
    vocabulary: Vocabulary
    known: Answers
    count: int

    def suggest(self, method: str) -> list[Candidate]:
        rankings = []
        if method in (SuggestionMethod.RBM, SuggestionMethod.PAPER):
            rankings.append(self.by_rbm())
        if method in (SuggestionMethod.LOCAL, SuggestionMethod.PAPER):
            rankings.append(self.by_neighbours())
        return mix(rankings, self.by_frequency(), self.count, turn=np.count_nonzero(self.known))

    # These are generators, so a ranking that gets no turn is never computed.

    def by_rbm(self) -> Iterator[Candidate]:
        if model := cooccurrence.current(self.image.project.revision):
            columns = self.vocabulary.columns_of_ids(model.rbm_tag_ids)
            scores = np.full(len(self.known), -1, np.float32)
            rng = np.random.default_rng(self.image.pk)  # the same question gets the same reply
            scores[columns] = model.rbm.marginals(self.known[columns], rng)
            yield from best(scores, (scores >= 0) & (self.known == 0), self.count, Source.RBM)

    def by_neighbours(self) -> Iterator[Candidate]:
        scores = np.zeros(len(self.known), np.float32)
        for block in live_results(self.image.project.revision).around(self.image, local.REACH):
            if len(block.rows):
                positions, columns, answers = block.entries(self.vocabulary)
                offsets = positions - self.image.position
                scores += local.local_weights(offsets, columns, answers, len(scores))
        yield from best(scores, (scores > 0) & (self.known == 0), self.count, Source.LOCAL)

    def by_frequency(self) -> Iterator[Candidate]:
        revision = self.image.project.revision
        model, recent = cooccurrence.current(revision), live_results(revision).recent
        untrained = recent.rows["revision"] > (model.results_revision if model else 0)
        recent = recent.where(untrained & (recent.rows["id"] != self.image.pk))
        _, columns, answers = recent.entries(self.vocabulary)
        counts = np.bincount(columns[answers == YES], minlength=len(self.known))
        images = len(recent.images)
        if model:
            counts[self.vocabulary.columns_of_ids(model.tag_ids)] += model.positive_counts
            images += model.images
        shares = (counts / max(images, 1)).astype(np.float32)
        yield from best(shares, self.known == 0, self.count, Source.FREQUENCY)
