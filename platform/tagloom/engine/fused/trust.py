"""How far a project trusts each signal: from the signals to calibrated log odds.

    log odds = w · s + u · max(0, Aᵀs)

All tags share the parameters, so a new tag needs none of its own. The weights w are shrunk to
defaults. The small network, shrunk to nothing, learns when a signal is to be believed: a name
more for a rare tag, the lookalikes more for a familiar picture.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.adam import Adam
from tagloom.engine.arrays import Bools, Floats, sigmoid
from tagloom.engine.fused.signals import Signal

DEFAULTS = {
    Signal.FREQUENCY: 1.0,
    Signal.KIN_IN_USE: 1.0,
    Signal.HAS_NAME: -1.5,  # once the picture is seen, a name that does not fit counts against
    Signal.NAME_LEAD: 0.75,
    Signal.NAME_ECHO: -0.75,
    Signal.NAME_SURPRISE: 0.75,
    Signal.REGRESSION_LIFT: 0.75,
    Signal.CLOSE_VOTE: 0.5,
}
DEFAULT_WEIGHTS = np.array([DEFAULTS.get(signal, 0) for signal in Signal], np.float32)

# Precisions of the Gaussian priors.
WEIGHT_PRECISION = 20.0
NETWORK_PRECISION = 10.0

UNITS = 32
BATCH = 1024
PASSES = 12
RATE = 0.02


@dataclass(frozen=True)
class Examples:
    """Pairs of an image and a tag, with how many such pairs each one stands for."""

    signals: Floats  # (examples, Signal)
    present: Bools
    weights: Floats

    def errors(self, logits: Floats, rows: slice = slice(None)) -> Floats:
        """The gradient of the weighted log loss by the logits."""
        errors: Floats = self.weights[rows] * (sigmoid(logits) - self.present[rows])
        return errors


@dataclass(frozen=True)
class Trust:
    weights: Floats  # w, (Signal,)
    inner: Floats  # A, (Signal, units)
    outer: Floats  # u, (units,)

    @classmethod
    def linear(cls, weights: Floats = DEFAULT_WEIGHTS) -> Self:
        return cls(weights, np.zeros((len(Signal), 0), np.float32), np.zeros(0, np.float32))

    def logits(self, signals: Floats) -> Floats:
        """From (Signal, images, tags) to (images, tags)."""
        flat = signals.reshape(len(Signal), -1)
        units = self.inner.T @ flat
        logits: Floats = self.weights @ flat + self.outer @ np.maximum(units, 0, out=units)
        return logits.reshape(signals.shape[1:])

    def contribution(self, signals: Floats, group: slice) -> Floats:
        """What a group of signals adds to the log odds, leaving the network aside."""
        return np.tensordot(self.weights[group], signals[group], axes=1)

    @classmethod
    def fit(cls, examples: Examples, rng: np.random.Generator) -> Self:
        """The most probable parameters, given held-out examples in random order."""
        if not examples.present.any():
            return cls.linear()
        weights = _fit_weights(examples)
        return cls(weights, *_fit_network(examples, examples.signals @ weights, rng))


def _fit_weights(examples: Examples) -> Floats:
    from scipy.optimize import minimize  # large, and the web process never trains

    signals = examples.signals

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits, change = signals @ weights.astype(np.float32), weights - DEFAULT_WEIGHTS
        wrongness = np.where(examples.present, -logits, logits)
        misfit = np.maximum(wrongness, 0) + np.log1p(np.exp(-np.abs(wrongness)))
        value = (examples.weights * misfit).sum(dtype=np.float64)
        value += WEIGHT_PRECISION * change @ change / 2
        return value, examples.errors(logits) @ signals + WEIGHT_PRECISION * change

    def hessian(weights: Floats) -> Floats:
        p = sigmoid(signals @ weights.astype(np.float32))
        curvature = (signals.T * (examples.weights * p * (1 - p))) @ signals
        return np.asarray(curvature + WEIGHT_PRECISION * np.eye(len(weights)))

    options = {"maxiter": 20, "gtol": 0.1}
    best = minimize(
        loss, DEFAULT_WEIGHTS, method="trust-exact", jac=True, hess=hessian, options=options
    )
    return np.asarray(best.x, np.float32)


def _fit_network(
    examples: Examples, linear: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    # The network trains on signals less their means, which the constant signal then takes over.
    means = examples.signals.mean(axis=0)
    means[Signal.CONSTANT] = 0
    signals = examples.signals - means
    inner = 0.2 * rng.standard_normal((len(Signal), UNITS), np.float32)
    outer = np.zeros(UNITS, np.float32)

    batches = [slice(start, start + BATCH) for start in range(0, len(signals), BATCH)]
    decay = NETWORK_PRECISION / len(batches)
    optimiser = Adam([inner, outer], RATE, steps=PASSES * len(batches))
    for rows in batches * PASSES:
        units = np.maximum(signals[rows] @ inner, 0)
        errors = examples.errors(linear[rows] + units @ outer, rows)
        by_inner = (signals[rows].T * errors) @ np.sign(units) * outer
        optimiser.descend([by_inner + decay * inner, errors @ units + decay * outer])
    inner[Signal.CONSTANT] -= means @ inner
    return inner, outer
