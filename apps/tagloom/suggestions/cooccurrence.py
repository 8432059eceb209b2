"""A project's RBM, and how often each of its tags is used."""

from dataclasses import dataclass

import numpy as np

from tagloom.engine import rbm
from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.labels import Answers
from tagloom.engine.rbm_search import Settings, choose_settings
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary
from tagloom.suggestions import registry
from tagloom.suggestions.dataset import Dataset

METHOD = "rbm"


@dataclass(frozen=True)
class Cooccurrence:
    results_revision: int
    images: int
    tag_ids: Ints
    positive_counts: Ints  # of each of `tag_ids`
    rbm_tag_ids: Ints  # the tags that had reached the threshold
    rbm: rbm.Rbm
    settings: Settings
    images_at_search: int

    def marginals(self, known: Answers, vocabulary: Vocabulary, seed: int) -> Floats:
        """Each tag's probability given the answers, or -1 for a tag that is not in the RBM."""
        columns = vocabulary.columns_of_ids(self.rbm_tag_ids)
        scores = np.full(len(known), -1, np.float32)
        scores[columns] = self.rbm.marginals(known[columns], np.random.default_rng(seed))
        return scores


def current(revision: Revision) -> Cooccurrence | None:
    return registry.current(revision, METHOD, Cooccurrence)


def fit(
    data: Dataset, results_revision: int = 0, earlier: Cooccurrence | None = None
) -> Cooccurrence:
    counts = data.labels.positive_counts()
    columns = np.flatnonzero(counts >= data.project.rbm_threshold)
    labels = data.labels.of_tags(columns)
    # The search costs many trainings, so it is repeated only when the data has doubled.
    if earlier and labels.images < 2 * earlier.images_at_search:
        settings, images_at_search = earlier.settings, earlier.images_at_search
    else:
        settings, images_at_search = choose_settings(labels, seed=0), labels.images
    return Cooccurrence(
        results_revision=results_revision,
        images=labels.images,
        tag_ids=data.vocabulary.id_array,
        positive_counts=counts,
        rbm_tag_ids=data.vocabulary.id_array[columns],
        rbm=rbm.train(labels, hidden=settings.hidden, weight_decay=settings.weight_decay, seed=0),
        settings=settings,
        images_at_search=images_at_search,
    )


def train(project: Project, progress: Progress) -> None:
    progress.report("Training the RBM")
    revision = Revision.read(project.pk)
    registry.renew(
        project.pk,
        METHOD,
        inputs=[revision.results, revision.order, project.rbm_threshold],
        fit=lambda: fit(Dataset.read(project), revision.results, current(revision)),
    )
