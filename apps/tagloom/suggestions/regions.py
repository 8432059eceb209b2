"""The regions behind LWTP's local weights, for a manager to look at."""

from dataclasses import dataclass

import numpy as np

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.lwtp.local_weights import LocalWeights, Region
from tagloom.galleries.models import Image
from tagloom.projects.models import Project
from tagloom.suggestions import registry
from tagloom.suggestions.extractors import REGIONS
from tagloom.suggestions.features import read_features

REGIONS_METHOD = "regions"


@dataclass(frozen=True)
class Regions:
    image_ids: Ints
    tag_ids: Ints
    weights: LocalWeights


def region_of(project: Project, image_id: int, tag_id: int) -> Region | None:
    """None unless LWTP was trained with local weights, on this image with this tag."""
    model = registry.current(project.revision, REGIONS_METHOD, Regions)
    if model is None or image_id not in model.image_ids or tag_id not in model.tag_ids:
        return None

    def descriptors(rows: Ints) -> Floats:
        wanted = model.image_ids[rows]
        ids, vectors = read_features(Image.with_deleted.filter(pk__in=wanted.tolist()), REGIONS)
        if not np.isin(wanted, ids).all():
            raise Image.DoesNotExist
        return vectors[np.searchsorted(ids, wanted)]

    row, column = model.image_ids.searchsorted(image_id), model.tag_ids.searchsorted(tag_id)
    try:
        return model.weights.region(int(row), int(column), descriptors)
    except Image.DoesNotExist:  # one that it was co-segmented with has been purged
        return None
