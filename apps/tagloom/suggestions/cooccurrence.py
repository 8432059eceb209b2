"""A project's RBM, and how often each of its tags is used."""

from dataclasses import dataclass

import numpy as np

from tagloom.annotations.arrays import Results
from tagloom.engine import rbm
from tagloom.engine.arrays import Ints
from tagloom.engine.rbm_search import Settings, choose_settings
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary
from tagloom.suggestions import registry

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


def current(revision: Revision) -> Cooccurrence | None:
    return registry.current(revision, METHOD, Cooccurrence)


def train(project: Project, progress: Progress) -> None:
    revision = Revision.read(project.pk)
    inputs = f"results {revision.results}, threshold {project.rbm_threshold}"
    if registry.is_up_to_date(project.pk, METHOD, inputs):
        return
    progress.report("Reading the results")
    results = Results.read(project.images.all())
    vocabulary = Vocabulary.read(project.pk)
    labels = results.labels(vocabulary)
    counts = labels.positive_counts()
    columns = np.flatnonzero(counts >= project.rbm_threshold)
    labels = labels.of_tags(columns)

    earlier = current(revision)
    if earlier and labels.images < 2 * earlier.images_at_search:
        settings, images_at_search = earlier.settings, earlier.images_at_search
    else:
        progress.report("Choosing the RBM's size and weight decay")
        settings, images_at_search = choose_settings(labels, seed=0), labels.images

    progress.report("Training the RBM")
    model = Cooccurrence(
        results_revision=revision.results,
        images=labels.images,
        tag_ids=vocabulary.id_array,
        positive_counts=counts,
        rbm_tag_ids=vocabulary.id_array[columns],
        rbm=rbm.train(labels, hidden=settings.hidden, weight_decay=settings.weight_decay, seed=0),
        settings=settings,
        images_at_search=images_at_search,
    )
    registry.publish(project.pk, METHOD, model, inputs)
