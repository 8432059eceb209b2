"""The background jobs that keep a project's models current."""

from collections.abc import Iterable
from itertools import pairwise

from django.db.models import QuerySet

from tagloom.galleries.models import Image
from tagloom.jobs.kinds import JobError, Lane, Progress, job
from tagloom.jobs.services import enqueue, enqueue_helpers, live_workers
from tagloom.projects.models import PreannotationMethod, Project
from tagloom.quality.weighing import weigh
from tagloom.suggestions import cooccurrence, fused_training, names
from tagloom.suggestions.extractors import extractor_for
from tagloom.suggestions.features import compute_missing, undescribed

STORED_METHODS = (PreannotationMethod.TAGPROP, PreannotationMethod.LWTP)
SMALLEST_SHARE = 32  # of images, for another worker to load the model


@job("Retrain suggestions")
def retrain(project: Project, progress: Progress) -> None:
    if fused_training.is_chosen(project):
        fused_training.train(project, progress)
    cooccurrence.train(project, progress)


@job("Read new tags")
def embed_tags(project: Project, progress: Progress) -> None:
    names.embed_missing(project, extractor_for(project, progress), progress)
    if fused_training.lacks_features(project):
        enqueue(retrain, project.pk)


@job("Pre-annotate images", Lane.BULK)
def preannotate(project: Project, progress: Progress) -> None:
    _describe_images(project, project.images.all(), progress)
    if fused_training.lacks_features(project):
        enqueue(retrain, project.pk)
    _store_tables(project, {project.preannotation_method}.intersection(STORED_METHODS), progress)


@job("Train everything", Lane.BULK)
def train(project: Project, progress: Progress) -> None:
    def train_suggestions() -> None:
        fused_training.train(project, progress)
        cooccurrence.train(project, progress)

    weigh.work(project, progress)
    try:
        describe(project, project.images.all(), progress)
    except JobError:
        train_suggestions()  # the labels alone still make useful models
        raise
    train_suggestions()
    _store_tables(project, STORED_METHODS, progress)


def describe(project: Project, images: QuerySet[Image], progress: Progress) -> None:
    """Compute whatever vectors these images and the project's tags still lack."""
    _describe_images(project, images, progress)
    if project.tags.exists():
        names.embed_missing(project, extractor_for(project, progress), progress)


def _describe_images(project: Project, images: QuerySet[Image], progress: Progress) -> None:
    if not images.exists():
        return
    before, extractor = None, extractor_for(project, progress)
    _share_out(project, undescribed(images, extractor.key))
    for done in compute_missing(images, extractor, progress):
        # A large import takes hours. Each time the features double, the models should have them.
        if before and done.bit_length() > before.bit_length():
            enqueue(retrain, project.pk)
        before = done


def _share_out(project: Project, missing: QuerySet[Image]) -> None:
    """Give each other worker a later stretch. The caller still does whatever they have not."""
    if (workers := live_workers()) < 2:
        return
    count, ids = missing.count(), missing.order_by("pk").values_list("pk", flat=True)
    if (parts := min(workers, count // SMALLEST_SHARE)) > 1:
        cuts = [count * part // parts - 1 for part in range(1, parts + 1)]
        bounds = [pk for cut in cuts for pk in ids[cut : cut + 1]]
        shares = [{"after": after, "last": last} for after, last in pairwise(bounds)]
        enqueue_helpers(describe_share, project.pk, shares)


@job("Describe a share of the images", Lane.BULK)
def describe_share(project: Project, progress: Progress, after: int, last: int) -> None:
    images = project.images.filter(pk__gt=after, pk__lte=last)
    for _ in compute_missing(images, extractor_for(project, progress), progress):
        pass


def _store_tables(project: Project, methods: Iterable[str], progress: Progress) -> None:
    from tagloom.suggestions import propagation

    for method in methods:
        propagation.train(project, method, progress)
