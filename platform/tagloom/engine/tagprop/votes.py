"""The neighbours' weighted vote for each tag."""

import numpy as np
from scipy.sparse import csr_array

from tagloom.engine.arrays import Bools, Floats
from tagloom.engine.labels import Labels
from tagloom.engine.neighbours import Neighbours

# A neighbour that never met a tag counts as this much of a vote against it, so that one distant
# neighbour that did cannot decide alone.
UNOBSERVED_WEIGHT = 0.05


def observed(labels: Labels) -> Bools:
    """(images, tags): whether the tag was answered, or met and left out."""
    known = labels.met(np.arange(labels.images)[:, None], np.arange(labels.tags))
    known[labels.answers.nonzero()] = True
    return known


def votes(neighbours: Neighbours, labels: Labels, carried: csr_array) -> Floats:
    """Σ_j π_ij · carried_jw, (images, tags), with π renormalised over those that observed w.

    `carried` is what each labelled image passes on: its positives in TagProp (equation 1).
    """
    shares = neighbours.weight_matrix(labels.images)
    result: Floats = (shares @ carried).toarray()
    if (labels.existed < labels.tags).any():
        result /= 1 - (1 - UNOBSERVED_WEIGHT) * _unobserved_share(shares, labels, carried)
    return result


def _unobserved_share(shares: csr_array, labels: Labels, carried: csr_array) -> Floats:
    """Σ_j π_ij over the neighbours that say nothing of w, without a dense matrix of them all."""
    unmet = shares.sum(axis=1)[:, None] - labels.weight_that_met(shares)
    # An image can still have an answer or a hint for a tag that is younger than its submission.
    stated = (abs(labels.answers).maximum(carried)).tocoo()
    stated.data = np.minimum(stated.data, 1) * ~labels.met(stated.row, stated.col)
    share: Floats = np.clip(unmet - (shares @ stated).toarray(), 0, 1)
    return share
