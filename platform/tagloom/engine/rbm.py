"""The ITS paper's model of which tags go together: a restricted Boltzmann machine.

    E(v, h) = −vᵀWh − vᵀbᵛ − hᵀbʰ    (equation 2)

The conditionals follow this energy; equation 3 as printed has the biases swapped and negated.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagloom.engine.adam import Adam
from tagloom.engine.arrays import Floats, Ints, logit, sigmoid
from tagloom.engine.labels import YES, Answers, Labels

CHAINS = 25

# A tag that is there goes unanswered on a finished image about one time in ten. By Bayes' rule
# the missing answer then lowers the tag's log odds by this much, where a no rules it out.
WEAK_NEGATIVE = math.log(10)

LEARNING_RATE = 0.05
MIN_UPDATES = 200


@dataclass(frozen=True)
class Rbm:
    weights: Floats  # (tags, hidden)
    visible_bias: Floats  # (tags,)
    hidden_bias: Floats  # (hidden,)

    def hidden_logits(self, visible: Floats | csr_array) -> Floats:
        """The log odds of p(h = 1 | v), Wᵀv + bʰ, from (..., tags) to (..., hidden)."""
        logits: Floats = visible @ self.weights
        logits += self.hidden_bias
        return logits

    def visible_logits(self, hidden: Floats) -> Floats:
        """The log odds of p(v = 1 | h), Wh + bᵛ, from (..., hidden) to (..., tags)."""
        logits: Floats = hidden @ self.weights.T
        logits += self.visible_bias
        return logits

    def marginals(self, known: Answers, rng: np.random.Generator, samples: int = 50) -> Floats:
        """p(tag | known) by Gibbs sampling, (tags,); exactly 1 or 0 for an answered tag.

        Chains run side by side from the yes answers, with one step of burn-in. Averaging p(v | h)
        and not the sampled v removes much of the noise, and tells apart the rare tags that fifty
        samples would never switch on.
        """
        clamp = np.array([0, np.inf, -np.inf], np.float32)[known]
        given = Rbm(self.weights, self.visible_bias + clamp, self.hidden_bias)
        start = sigmoid(self.hidden_logits((known == YES).astype(np.float32)))
        means = sigmoid(given.visible_logits(_sample(np.tile(start, (CHAINS, 1)), rng)))
        total = np.zeros_like(means)
        steps = math.ceil(samples / CHAINS)
        for _ in range(steps):
            hidden = _sample(sigmoid(given.hidden_logits(_sample(means, rng))), rng)
            means = sigmoid(given.visible_logits(hidden))
            total += means
        marginals: Floats = total.mean(axis=0) / steps
        return marginals


def train(
    labels: Labels,
    *,
    hidden: int,
    weight_decay: float,
    passes: int = 20,
    batch: int = 256,
    seed: int,
) -> Rbm:
    """Fit by contrastive divergence (equations 4 to 6), with unobserved tags Gibbs-sampled.

    A small set gets more than `passes` passes, since a few updates would teach it nothing.
    """
    rng = np.random.default_rng(seed)
    rbm = Rbm(
        weights=0.1 * rng.standard_normal((labels.tags, hidden), np.float32),
        visible_bias=logit(_frequencies(labels)),
        hidden_bias=np.zeros(hidden, np.float32),
    )
    if labels.images == 0 or labels.tags == 0:
        return rbm

    groups = np.array_split(rng.permutation(labels.images), math.ceil(labels.images / batch))
    batches = [_Batch(labels.of_images(rows)) for rows in groups]
    passes = max(passes, math.ceil(MIN_UPDATES / len(batches)))
    noise = _LogisticNoise(len(groups[0]) * max(labels.tags, hidden), rng)
    parameters = [rbm.weights, rbm.visible_bias, rbm.hidden_bias]
    optimiser = Adam(parameters, LEARNING_RATE, steps=passes * len(batches))
    for _ in range(passes):
        for index in rng.permutation(len(batches)):
            weights, *biases = batches[index].gradients(rbm, noise)
            optimiser.descend([weights + weight_decay * rbm.weights, *biases])
    return rbm


class _LogisticNoise:
    """A unit with log odds x is on when x exceeds logistic noise.

    Drawing fresh noise would cost more than the rest of an update, so each update reads a pool
    from a random place.
    """

    def __init__(self, largest: int, rng: np.random.Generator) -> None:
        self.pool = rng.logistic(size=largest + 2**17).astype(np.float32)
        self.rng = rng

    def margins(self, logits: Floats) -> Floats:
        """Subtract noise from the log odds, in place: the units left above zero are on."""
        start = self.rng.integers(len(self.pool) - logits.size)
        logits -= self.pool[start : start + logits.size].reshape(logits.shape)
        return logits


class _Batch:
    """Some images, and the state of the Gibbs chains that fill in their unanswered tags.

    Few tags are on at a time, so visible units are held as their ascending flat positions in the
    (images, tags) matrix, and multiplied as sparse matrices.
    """

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.yes = self.visible = np.flatnonzero(labels.answers.toarray() == YES)

    def gradients(self, rbm: Rbm, noise: _LogisticNoise) -> list[Floats]:
        """⟨·⟩recon − ⟨·⟩data for W, bᵛ and bʰ.

        One Gibbs step serves twice: left free it is the reconstruction, and held to the answers
        it is the filled-in data. The two agree on unobserved tags, so those add no noise.
        """
        images, tags = self.labels.answers.shape
        hidden = noise.margins(rbm.hidden_logits(_ones_at(self.visible, images, tags))) > 0
        margins = noise.margins(rbm.visible_logits(hidden.astype(np.float32))).ravel()
        recon = np.flatnonzero(margins > 0)
        data = self.visible = self._held_to_answers(recon, margins[recon])

        both = _ones_at(np.concatenate([recon, data + margins.size]), 2 * images, tags)
        signed_hidden = sigmoid(rbm.hidden_logits(both))
        signed_hidden[images:] *= -1
        surplus = np.bincount(recon % tags, None, tags) - np.bincount(data % tags, None, tags)
        sums = both.T @ signed_hidden, surplus.astype(np.float32), signed_hidden.sum(axis=0)
        return [each / images for each in sums]

    def _held_to_answers(self, on: Ints, margins: Floats) -> Ints:
        rows, tags = np.divmod(on, self.labels.tags)
        unanswered = self.labels.answers.toarray().ravel()[on] == 0
        filled = on[unanswered & (~self.labels.met(rows, tags) | (margins > WEAK_NEGATIVE))]
        return np.sort(np.concatenate([self.yes, filled]))


def _ones_at(positions: Ints, rows: int, columns: int) -> csr_array:
    starts = np.searchsorted(positions, np.arange(rows + 1) * columns)
    ones = np.ones(len(positions), np.float32)
    return csr_array((ones, positions % columns, starts), shape=(rows, columns))


def _frequencies(labels: Labels) -> Floats:
    """How often each tag is present where anything is known about it, smoothed."""
    answers = labels.answers.tocoo()
    [met] = labels.weight_that_met(csr_array(np.ones((1, labels.images), np.float32)))
    late = ~labels.met(answers.row, answers.col)
    seen = met + np.bincount(answers.col[late], minlength=labels.tags)
    return np.asarray((labels.positive_counts() + 0.5) / (seen + 1), np.float32)


def _sample(means: Floats, rng: np.random.Generator) -> Floats:
    return (rng.random(means.shape, np.float32) < means).astype(np.float32)
