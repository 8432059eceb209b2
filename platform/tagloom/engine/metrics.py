"""How good pre-annotations are. Every figure is a share, from 0 to 1.

`truth` is always (images, tags). Tags that no image truly has are left out of means over tags.
"""

from dataclasses import dataclass

import numpy as np

from tagloom.engine.arrays import Bools, Floats, Ints

TAGS_PER_IMAGE = 5


@dataclass(frozen=True)
class TagScores:
    precision: float
    recall: float
    f1: float
    recalled_tags: int  # N+


def five_tag_scores(ranked: Ints, truth: Bools) -> TagScores:
    """The Corel5K protocol on each image's first five of `ranked`, (images, any) tag columns.

    Precision and recall are taken per tag and averaged, and F1 is that of the two means.
    """
    chosen = ranked[:, :TAGS_PER_IMAGE]
    true = truth.sum(axis=0)
    predicted = np.bincount(chosen.ravel(), minlength=len(true))
    hits = np.bincount(chosen[np.take_along_axis(truth, chosen, axis=1)], minlength=len(true))
    if not hits.any():
        return TagScores(0.0, 0.0, 0.0, 0)
    present = true > 0
    precision = float(np.mean(hits[present] / np.maximum(predicted[present], 1)))
    recall = float(np.mean(hits[present] / true[present]))
    f1 = 2 * precision * recall / (precision + recall)
    return TagScores(precision, recall, f1, int(np.count_nonzero(hits)))


def mean_average_precision(scores: Floats, truth: Bools) -> float:
    """Rank the images for each tag, and average the precision at each true one.

    Tied images all take the worst of their ranks, so the order of the rows cannot help.
    """
    from scipy.stats import rankdata  # the web process never needs it

    averages = []
    for tag in np.flatnonzero(truth.any(axis=0)):
        true = truth[:, tag]
        rank = rankdata(-scores[:, tag], method="max")[true]
        averages.append(np.mean(rankdata(rank, method="max") / rank))
    return float(np.mean(averages)) if averages else 0.0


def calibration_error(
    ranked: Ints, probabilities: Floats, truth: Bools, *, first: int = 15, bins: int = 10
) -> float:
    """Expected calibration error over each image's first tags, in bins of equal width.

    `probabilities` belong to the tag columns in `ranked`, both (images, any).
    """
    stated = probabilities[:, :first].ravel()
    correct = np.take_along_axis(truth, ranked[:, :first], axis=1).ravel()
    bin_of = np.minimum((stated * bins).astype(np.int64), bins - 1)
    gaps = np.bincount(bin_of, weights=stated - correct)
    return float(np.abs(gaps).sum() / max(len(stated), 1))
