"""Train TagProp and LWTP. Only workers import this, since it brings in OpenCV."""

from dataclasses import replace

import numpy as np
from django.db.models import QuerySet

from tagloom.annotations.arrays import labelled
from tagloom.engine import lwtp, tagprop
from tagloom.engine.arrays import Ints
from tagloom.engine.lwtp import regions
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import PreannotationMethod, Project, Revision
from tagloom.suggestions import reference, registry
from tagloom.suggestions.dataset import Dataset
from tagloom.suggestions.extractors import REGIONS, feature_blocks, region_extractor
from tagloom.suggestions.features import compute_missing, described, features_of, read_features
from tagloom.suggestions.models import LwtpSettings
from tagloom.suggestions.preannotations import KEPT, GuessTable
from tagloom.suggestions.regions import REGIONS_METHOD, Regions


def steps_of(settings: LwtpSettings) -> lwtp.Steps:
    return lwtp.Steps(
        supplement=bool(settings.reference_project_id or settings.reference_url),
        preprocessing=settings.preprocessing,
        metric_learning=settings.metric_learning,
        tag_distance=settings.tag_distance,
        local_weights=settings.local_weights,
        neighbours=settings.neighbours,
        cosegmented=settings.cosegmented,
    )


def collection_of(data: Dataset, images: QuerySet[Image]) -> tuple[Ints, lwtp.Collection]:
    """Those of `images` that have features, and their ids, without regions or hints."""
    image_ids, vectors = read_features(images, data.project.extractor)
    data = data.only(image_ids)
    return image_ids, lwtp.Collection(
        blocks=feature_blocks(data.project.extractor, vectors),
        regions=np.broadcast_to(np.float32(0), (len(image_ids), regions.LENGTH)),
        labelled_rows=np.searchsorted(image_ids, data.image_ids),
        labels=data.labels,
        tag_names=data.vocabulary.names,
    )


def completed(
    collection: lwtp.Collection,
    image_ids: Ints,
    data: Dataset,
    steps: lwtp.Steps,
    progress: Progress,
) -> lwtp.Collection:
    """Add what LWTP's steps need beyond TagProp."""
    if steps.local_weights:
        images = labelled(data.project.images.all())
        list(compute_missing(images, region_extractor(), progress))
        collection = replace(
            collection, regions=features_of(image_ids, images, REGIONS, regions.LENGTH)
        )
    if steps.supplement:
        vectors = np.hstack([block[collection.labelled_rows] for block in collection.blocks])
        collection = replace(collection, hints=reference.hints(data, vectors, progress))
    return collection


def train(project: Project, method: str, progress: Progress) -> None:
    settings = LwtpSettings.of(project)
    steps, title = steps_of(settings), f"Pre-annotating by {PreannotationMethod(method).label}"

    def report(share: float) -> None:
        progress.report(title, share)

    def fit() -> GuessTable:
        report(0)
        data = Dataset.read(project)
        image_ids, collection = collection_of(data, project.images.all())
        if method == PreannotationMethod.TAGPROP:
            given = collection.blocks, collection.labelled_rows, collection.labels
            table = tagprop.preannotate(*given, keep=KEPT, progress=report)
        else:
            collection = completed(collection, image_ids, data, steps, progress)
            model = lwtp.train(collection, steps, keep=KEPT, progress=report)
            found = Regions(image_ids, data.vocabulary.id_array, model.local_weights)
            registry.publish(project.pk, REGIONS_METHOD, found)
            table = model.table
        return GuessTable(image_ids, data.vocabulary.id_array, table)

    if count := described(project.images.all(), project.extractor).count():
        revision = Revision.read(project.pk)
        inputs: list[object] = [revision.results, revision.order, count, project.extractor]
        if method == PreannotationMethod.LWTP:
            inputs += [steps, reference.version(settings)]
        registry.renew(project.pk, method, inputs, fit)
