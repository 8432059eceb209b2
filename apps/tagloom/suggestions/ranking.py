"""Put the open images that would teach the model most at the front of the queue."""

import numpy as np
from django.db import transaction

from tagloom.core.chunks import batched
from tagloom.core.sql import update_each
from tagloom.galleries.models import Image, random_rank
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.projects.models import Project, WorkOrder
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.fused_live import priors_of

CONSIDERED = 2000  # a fresh draw each time, so that the cost is flat and one theme cannot take over
PROMOTED_SHARE = 0.25


@job("Order the images", Lane.BULK)
def rank_images(project: Project, progress: Progress) -> None:
    """A promoted image's rank is minus its entropy, which comes before any random rank."""
    progress.report("Finding what the model is unsure of")
    vocabulary, waiting = vocabulary_at(project.revision), project.images.filter(finished=False)
    first = list(waiting.order_by("rank").values_list("pk", flat=True)[:CONSIDERED])
    ranks = {image_id: random_rank() for image_id in first}
    if project.work_order == WorkOrder.INFORMATIVE and vocabulary:
        doubts = []
        for image, prior in priors_of(project, first, vocabulary):
            p = prior.probabilities[vocabulary.in_use].clip(1e-6, 1 - 1e-6)
            doubts.append((float((p * np.log(p) + (1 - p) * np.log1p(-p)).sum()), image.pk))
        promoted = sorted(doubts)[: max(round(PROMOTED_SHARE * CONSIDERED), 1)]
        ranks |= {image_id: rank for rank, image_id in promoted}
    for chunk in batched(ranks.items()):
        with transaction.atomic():
            update_each(Image, "rank", chunk)
