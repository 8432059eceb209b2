"""Per-tag sigmoids (equation 9), which turn votes into calibrated probabilities.

p = σ(α_w · vote + β_w + γ_w · log vote). The paper has no logarithm, and without it one sigmoid
cannot fit both the many tiny votes and the few large ones. Each tag's parameters are shrunk
towards a line in log frequency that all tags share, so two examples cannot make a wild sigmoid.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tagloom.engine.arrays import Bools, Floats, sigmoid

Doubles = NDArray[np.float64]

SMALLEST_VOTE = 1e-3
# With no evidence, (α, β, γ) are such that the probability is close to the vote.
DEFAULT = np.array([2.5, -0.5, 0.9])
SHARED_PRECISION = np.array([1.0, 1.0, 4.0])
TAG_PRECISION = np.array([0.5, 1.5, 8.0])
NEWTON_STEPS = 12


@dataclass(frozen=True)
class Sigmoids:
    parameters: Floats  # (tags, 3)

    def probabilities(self, votes: Floats) -> Floats:
        """(images, tags), like the votes."""
        slope, bias, log_slope = self.parameters.T
        return sigmoid(slope * votes + bias + log_slope * np.log(votes + SMALLEST_VOTE))

    @classmethod
    def fit(cls, votes: Floats, truth: Bools, known: Bools) -> Self:
        """Maximise the posterior on the `known` cells of leave-one-out votes, (images, tags)."""
        from scipy.sparse.linalg import spsolve  # the web process never needs it

        if not known.any():
            return cls(np.tile(DEFAULT, (votes.shape[1], 1)).astype(np.float32))
        posterior = Posterior(votes, truth, known)
        point = np.zeros(len(posterior.precision))
        loss = posterior.loss(point)
        for _ in range(NEWTON_STEPS):
            gradient, hessian = posterior.derivatives(point)
            step = spsolve(hessian, gradient)
            if gradient @ step < 0.01 + 1e-5 * loss:
                break
            # A full Newton step can overshoot while the sigmoids are still far off.
            for _ in range(20):
                if (lower := posterior.loss(point - step)) < loss:
                    point, loss = point - step, lower
                    break
                step /= 2
        return cls(posterior.parameters(point))


class Posterior:
    """The negative log posterior of a point: the shared line, then each tag's departure from it."""

    def __init__(self, votes: Floats, truth: Bools, known: Bools) -> None:
        by_tag = np.ascontiguousarray(votes.T)
        self.terms = np.stack([by_tag, np.ones_like(by_tag), np.log(by_tag + SMALLEST_VOTE)], 1)
        self.truth = np.ascontiguousarray(truth.T, np.float32)
        self.known = np.ascontiguousarray(known.T, np.float32)
        tags = len(by_tag)
        frequency = np.log((self.truth.sum(axis=1) + 1) / (self.known.sum(axis=1) + 2))
        line = np.column_stack([np.ones(tags), frequency - frequency.mean()])
        self.design = sparse.kron(sparse.hstack([line, sparse.eye_array(tags)]), np.eye(3), "csr")
        self.precision = np.concatenate([*[SHARED_PRECISION] * 2, *[TAG_PRECISION] * tags])

    def parameters(self, point: Doubles) -> Floats:
        result: Floats = (DEFAULT + (self.design @ point).reshape(-1, 3)).astype(np.float32)
        return result

    def loss(self, point: Doubles) -> float:
        logits = self._logits(point)
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        misfit = (self.known * (softplus - self.truth * logits)).sum(dtype=np.float64)
        return float(misfit + self.precision @ point**2 / 2)

    def derivatives(self, point: Doubles) -> tuple[Doubles, sparse.csc_array]:
        """The gradient and the Hessian."""
        predicted = sigmoid(self._logits(point))
        errors = self.known * (predicted - self.truth)
        curvature = self.known * predicted * (1 - predicted)
        by_parameter = (self.terms @ errors[:, :, None]).ravel()
        blocks = sparse.block_diag((self.terms * curvature[:, None]) @ self.terms.mT)
        hessian = self.design.T @ blocks @ self.design + sparse.diags_array(self.precision)
        return self.design.T @ by_parameter + self.precision * point, sparse.csc_array(hessian)

    def _logits(self, point: Doubles) -> Floats:
        logits: Floats = (self.parameters(point)[:, None] @ self.terms)[:, 0]
        return logits
