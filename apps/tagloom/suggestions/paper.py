"""The ITS paper's sources for one image, from the project as it is this instant."""

import numpy as np

from tagloom.engine import local
from tagloom.engine.arrays import Floats
from tagloom.engine.labels import YES, Answers
from tagloom.engine.paper import Paper
from tagloom.galleries.models import Image
from tagloom.projects.vocabulary import Vocabulary
from tagloom.suggestions import cooccurrence
from tagloom.suggestions.live import live_results


def paper_for(image: Image, vocabulary: Vocabulary) -> Paper:
    revision, tags = image.project.revision, len(vocabulary)
    model = cooccurrence.current(revision)

    def rbm(known: Answers) -> Floats:
        if model is None:
            return np.full(tags, -1, np.float32)
        return model.marginals(
            known, vocabulary, seed=image.pk
        )  # the same question, the same reply

    def neighbours() -> Floats:
        scores = np.zeros(tags, np.float32)
        for block in live_results(revision).around(image, local.REACH):
            if len(block.rows):
                positions, columns, answers = block.entries(vocabulary)
                scores += local.local_weights(positions - image.position, columns, answers, tags)
        return scores

    def frequency() -> Floats:
        recent = live_results(revision).since(model.results_revision if model else 0)
        recent = recent.where(recent.rows["id"] != image.pk)
        _, columns, answers = recent.entries(vocabulary)
        counts, images = np.bincount(columns[answers == YES], minlength=tags), len(recent.images)
        if model:
            counts[vocabulary.columns_of_ids(model.tag_ids)] += model.positive_counts
            images += model.images
        return (counts / max(images, 1)).astype(np.float32)

    return Paper(rbm, neighbours, frequency)
