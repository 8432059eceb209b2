"""The ways of describing a picture. Each library is imported late, since only workers need it."""

from django.db import transaction

from tagloom.engine.arrays import Floats
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import FeatureSet, Project, Revision
from tagloom.suggestions.encoder import siglip_for
from tagloom.suggestions.features import Extractor

# A change to what an extractor computes needs a new key.
CLASSIC = "classic-1"
REGIONS = "regions-1"


def extractor_for(project: Project, progress: Progress) -> Extractor:
    """Load the project's extractor, and note on the project where its features are filed."""
    is_classic = project.feature_set == FeatureSet.CLASSIC
    extractor = _classic() if is_classic else siglip_for(project, progress)
    if project.extractor != extractor.key:
        project.extractor, project.feature_length = extractor.key, extractor.length
        with transaction.atomic():
            Revision.lock(project.pk).advance("training")
            project.save(update_fields=["extractor", "feature_length"])
    return extractor


def _classic() -> Extractor:
    from tagloom.engine.lwtp import classic

    return Extractor(CLASSIC, "Describing images", classic.LENGTH, classic.describe)


def region_extractor() -> Extractor:
    from tagloom.engine.lwtp import regions

    return Extractor(REGIONS, "Finding salient regions", regions.LENGTH, regions.describe)


def feature_blocks(extractor_key: str, vectors: Floats) -> list[Floats]:
    """One block for each kind of feature, and so for each distance."""
    if extractor_key != CLASSIC:
        return [vectors]
    from tagloom.engine.lwtp import classic

    return classic.blocks(vectors)
