"""Find images by a phrase, or by an image that they look like."""

import numpy as np

from tagloom.core.chunks import id_chunks
from tagloom.core.validation import require
from tagloom.engine.arrays import Floats, top
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import JobError, Progress, job
from tagloom.projects.models import Project
from tagloom.suggestions.extractors import extractor_for
from tagloom.suggestions.features import read_features
from tagloom.suggestions.fused_training import as_one_space
from tagloom.suggestions.names import prompts

FOUND = 240
READ_AT_ONCE = 10_000


@job("Search the images", routine=True)
def search(project: Project, progress: Progress, phrase: str = "", like: int = 0) -> list[int]:
    """The ids of the best matches, best first. It reads every vector, a few at a time."""
    query = _phrase_vector(project, progress, phrase) if phrase else _image_vector(project, like)
    total, done = project.images.count(), 0
    best_ids, best = np.zeros(0, np.int64), np.zeros(0, np.float32)
    for chunk in id_chunks(project.images.all(), READ_AT_ONCE):
        progress.report("Searching", done / total)
        done += len(chunk)
        some = project.images.filter(pk__range=(chunk[0], chunk[-1]))
        image_ids, vectors = read_features(some, project.extractor)
        if len(image_ids):
            scores = np.concatenate([best, as_one_space(project.extractor, vectors) @ query])
            kept = top(scores, FOUND)
            best_ids, best = np.concatenate([best_ids, image_ids])[kept], scores[kept]
        progress.checkpoint()
    return list(best_ids.tolist())


def _phrase_vector(project: Project, progress: Progress, phrase: str) -> Floats:
    extractor = extractor_for(project, progress)
    if extractor.describe_text is None:
        raise JobError("The classic features cannot read a phrase. Choose SigLIP under Models.")
    return extractor.describe_text(prompts(phrase, "")[0])


def _image_vector(project: Project, image_id: int) -> Floats:
    _, vectors = read_features(
        Image.objects.filter(project=project, pk=image_id), project.extractor
    )
    require(len(vectors), "That image's features have not been computed yet.")
    vector: Floats = as_one_space(project.extractor, vectors)[0]
    return vector
