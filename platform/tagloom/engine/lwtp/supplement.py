"""Label supplement: tags borrowed from a reference collection, as hints and never as answers."""

import numpy as np
from scipy.sparse import csr_array

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.labels import NO, Labels

SHARPNESS = 20.0
# "None of these" takes part in the vote like a reference image of this cosine.
UNRELATED = 0.4
SMALLEST_HINT = 0.05


def hints_from(index: Ints, similarities: Floats, reference_tags: csr_array) -> csr_array:
    """(images, tags) hints from 0 to 1: the vote of each image's similar reference images.

    `index` and `similarities` are (images, K): rows of `reference_tags`, and the cosines to them
    about the reference collection's mean (`spaces.centred`); minus infinity marks an empty place.
    `reference_tags` is (reference images, tags), 1 for a yes, in this project's columns.
    """
    images, count = index.shape
    weights = np.exp(SHARPNESS * (np.minimum(similarities, 1) - UNRELATED))
    weights /= 1 + weights.sum(axis=1, keepdims=True)
    starts = np.arange(images + 1) * count
    shares = csr_array(
        (weights.ravel(), index.flatten(), starts), (images, reference_tags.shape[0])
    )
    hints = (shares @ reference_tags).astype(np.float32)
    return hints * (hints >= SMALLEST_HINT)


def supplemented(labels: Labels, hints: csr_array) -> csr_array:
    """The positives, with hints wherever no person has answered."""
    hints = csr_array(hints, dtype=np.float32).minimum(1)
    return labels.positives().maximum(hints - hints * (labels.answers == NO))
