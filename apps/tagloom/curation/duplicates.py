"""Find images that are the same picture, or nearly."""

import numpy as np
from django.db.models import QuerySet

from tagloom.engine.arrays import Ints
from tagloom.engine.fingerprints import near_duplicate_groups
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.projects.models import Project

LISTED_GROUPS, LISTED_IMAGES = 2000, 100


def duplicate_groups(images: QuerySet[Image]) -> tuple[Ints, Ints]:
    """The ascending ids, and for each the number of its group. Most are alone in theirs."""
    rows = images.order_by("pk").values_list("pk", "picture__fingerprint")
    image_ids, fingerprints = np.fromiter(rows.iterator(10_000), np.dtype((np.int64, 2))).T
    return image_ids, near_duplicate_groups(fingerprints)


@job("Find near-duplicates", Lane.ERRAND)
def find_duplicates(project: Project, progress: Progress) -> list[list[int]]:
    """Groups of image ids, the largest first."""
    progress.report("Comparing the pictures")
    image_ids, groups = duplicate_groups(project.images.all())
    sizes = np.bincount(groups)
    largest = np.argsort(-sizes, kind="stable")[:LISTED_GROUPS]
    in_order, starts = image_ids[np.argsort(groups, kind="stable")], sizes.cumsum() - sizes
    return [
        in_order[starts[group] :][: min(sizes[group], LISTED_IMAGES)].tolist()
        for group in largest
        if sizes[group] > 1
    ]
