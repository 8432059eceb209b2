"""Find resulting tags that the fused model, predicting each image from the others, doubts."""

import heapq
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from tagloom.annotations.results import results_of
from tagloom.core.chunks import id_chunks
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.jobs.models import Job
from tagloom.jobs.services import enqueue, latest, rest_after
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.quality.models import Suspicion
from tagloom.suggestions import fused_training
from tagloom.suggestions.fused_live import priors_of

# A label is doubted below these probabilities of being right. Most true tags are fairly unlikely.
WRONG_BELOW, MISSING_BELOW = 0.03, 0.25
KEPT = 1000  # of each kind
FEWEST_USES = 3  # the model has no opinion of a tag before that
FRESH = timedelta(minutes=5)


@job("Look for doubtful labels", Lane.BULK)
def find_suspicions(project: Project, progress: Progress) -> int:
    fused_training.train(project, progress)
    revision = project.revision = Revision.read(project.pk)
    vocabulary, images = vocabulary_at(revision), project.images.filter(finished=True)
    counts = fused_training.current(project).model.memory.tally(len(vocabulary))[0]
    judged, total, done = vocabulary.in_use & (counts > FEWEST_USES), images.count(), 0
    found: dict[bool, list[tuple[float, int, int]]] = {True: [], False: []}
    for image_ids in id_chunks(images, 1000) if judged.any() else ():
        progress.report("Comparing labels with the model", done / total)
        results, done = results_of(image_ids), done + len(image_ids)
        for image, prior in priors_of(project, image_ids, vocabulary):
            yeses = [tag_id for tag_id, value in results[image.pk].items() if value]
            present = np.isin(vocabulary.id_array, yeses)
            right = np.where(present, prior.probabilities, 1 - prior.probabilities)
            doubted = judged & (right < np.where(present, WRONG_BELOW, MISSING_BELOW))
            for column in np.flatnonzero(doubted).tolist():
                case = float(right[column]), image.pk, vocabulary.ids[column]
                found[bool(present[column])].append(case)
        found = {kind: heapq.nsmallest(KEPT, cases) for kind, cases in found.items()}
    with transaction.atomic():
        Suspicion.objects.filter(project=project).delete()
        Suspicion.objects.bulk_create(
            Suspicion(project=project, image_id=image, tag_id=tag, present=kind, probability=right)
            for kind, cases in found.items()
            for right, image, tag in cases
        )
    return revision.results


def refresh_suspicions(revision: Revision) -> Job | None:
    """The job that is looking, if any. It runs only while someone asks, since it is not cheap."""
    last = latest(find_suspicions, revision.pk)
    if last and last.ended_at:
        if last.result == revision.results or timezone.now() - last.ended_at < FRESH:
            return None
    elif last:
        return last
    return enqueue(find_suspicions, revision.pk, rest_after(last))
