"""The RBM's hidden size and weight decay, chosen by cross-validated grid search."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from tagloom.engine import rbm
from tagloom.engine.arrays import top
from tagloom.engine.labels import YES, Answers, Labels

HIDDEN_SIZES = (16, 64)

# Weight decay times the number of images. That product is the precision of a Gaussian prior on
# the weights, so the best one on a sample carries over to the whole set.
PRIOR_PRECISIONS = (0.03, 0.3, 3.0)

FOLDS = 2
MIN_IMAGES = 20

# The search costs the same on any set beyond these sizes.
MAX_IMAGES = 2000
MAX_TAGS = 300
MAX_HELD_OUT = 150


@dataclass(frozen=True)
class Settings:
    hidden: int
    weight_decay: float


def choose_settings(labels: Labels, seed: int) -> Settings:
    """The settings under which held-out images' hidden tags are suggested soonest."""
    if labels.images < MIN_IMAGES or labels.tags < 2:
        return Settings(HIDDEN_SIZES[0], PRIOR_PRECISIONS[1] / max(labels.images, 1))

    rng = np.random.default_rng(seed)
    common = np.sort(top(labels.positive_counts().astype(np.float32), MAX_TAGS))
    sample = labels.of_images(rng.permutation(labels.images)[:MAX_IMAGES]).of_tags(common)
    rows = np.arange(sample.images)
    held_out = min(sample.images // 3, MAX_HELD_OUT)

    losses = dict.fromkeys(product(HIDDEN_SIZES, PRIOR_PRECISIONS), 0.0)
    for fold in range(FOLDS):
        held = rows // held_out == fold
        training, truth = sample.of_images(rows[~held]), sample.answers[rows[held]].toarray()
        known = truth * (rng.random(truth.shape) < 0.5)
        for hidden, precision in losses:
            decay = precision / training.images
            model = rbm.train(training, hidden=hidden, weight_decay=decay, seed=seed)
            losses[hidden, precision] += ranking_loss(model, known, truth, seed)
    hidden, precision = min(losses, key=losses.__getitem__)
    return Settings(hidden, precision / labels.images)


def ranking_loss(model: rbm.Rbm, known: Answers, truth: Answers, seed: int) -> float:
    """The mean log rank of the true tags not yet known, both (images, tags); 0 is the best."""
    rng = np.random.default_rng(seed)
    ranks: list[int] = []
    for given, answers in zip(known, truth, strict=True):
        wanted = answers[given == 0] == YES
        if wanted.any():
            order = np.argsort(-model.marginals(given, rng)[given == 0])
            ranks.extend(1 + np.flatnonzero(wanted[order]))
    return float(np.log(ranks).mean()) if ranks else 0.0
