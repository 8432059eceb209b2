"""Label-matrix preprocessing (equations 3 to 5): labels made to agree with looks and each other."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from tagloom.engine.arrays import Floats, Ints

DESCENT_STEPS = 10
# Y is dense while it is optimised, so a large project is taken in batches.
IMAGES_AT_ONCE = 10_000
# Smaller values are dropped, which keeps the result sparse.
SMALLEST_LABEL = 0.02


@dataclass(frozen=True)
class Balance:
    """Equation 4's weights: `alpha` on the tags' correlations, `beta` on the given labels."""

    alpha: float
    beta: float


class Objective:
    """E(Y) = E1 + α E2 + β E3, for Y of shape (images, tags) with values from 0 to 1.

        E1 = ‖ŶŶᵀ - XXᵀ‖² / ‖Ŷ₀Ŷ₀ᵀ‖²    E2 = ‖YᵀY / U - R‖² / ‖R‖²    E3 = ‖Y - Y₀‖² / ‖Y₀‖²

    As printed, the terms compare counts with cosines and ratios. Here Ŷ is Y with each row divided
    by the length of that of Y₀, U is equation 3's denominator, and each error is relative.
    """

    def __init__(self, given: Floats, features: Floats, balance: Balance) -> None:
        self.given, self.features = given, features
        self.row_scales = 1 / np.sqrt(np.maximum((given**2).sum(axis=1, keepdims=True), 1))
        together = given.T @ given
        self.counts = np.maximum(together.diagonal(), 1)
        self.unions = np.maximum(self.counts + self.counts[:, None] - together, 1)
        self.correlations = together / self.unions  # R, equation 3
        scaled = given * self.row_scales
        self.looks_weight = 1 / max(_squared(scaled.T @ scaled), 1)
        self.correlation_weight = balance.alpha / max(_squared(self.correlations), 1)
        self.change_weight = balance.beta / max(_squared(given), 1)

    def at(self, matrix: Floats) -> tuple[float, Floats]:
        """E less the constant ‖XXᵀ‖² term, and its gradient, with no images × images array."""
        scaled = matrix * self.row_scales
        by_tags, by_features = scaled.T @ scaled, self.features.T @ scaled
        misfit = matrix.T @ matrix / self.unions - self.correlations
        change = matrix - self.given
        error = (
            self.looks_weight * (_squared(by_tags) - 2 * _squared(by_features))
            + self.correlation_weight * _squared(misfit)
            + self.change_weight * _squared(change)
        )
        gradient = scaled @ by_tags - self.features @ by_features
        gradient *= 4 * self.looks_weight * self.row_scales
        gradient += matrix @ (4 * self.correlation_weight * misfit / self.unions)
        gradient += 2 * self.change_weight * change
        return error, gradient

    def step_sizes(self) -> Floats:
        """For each tag, one over a rough curvature: E1 is steep for common tags, E2 for rare."""
        curvature = (
            4 * self.looks_weight * self.counts * float(np.mean(self.row_scales**2))
            + 8 * self.correlation_weight / self.counts
            + 2 * self.change_weight
        )
        sizes: Floats = 1 / curvature
        return sizes


def preprocess(
    given: csr_array, answers: csr_array, features: Floats, balance: Balance, rows: Ints
) -> csr_array:
    """Y for Y₀ = `given` and X = `features`, whose rows have length one.

    Only `rows` take part, and the other rows stay as given. So does every cell with an answer.
    """
    batch_count = -(-len(rows) // IMAGES_AT_ONCE)
    # Striding makes each batch a cross-section of the project.
    batches = [rows[start::batch_count] for start in range(batch_count)]
    parts = [_descend(given[each], answers[each], features[each], balance) for each in batches]
    others = np.setdiff1d(np.arange(given.shape[0]), rows)
    stacked = vstack([*parts, given[others]], format="csr")
    return stacked[np.argsort(np.concatenate([*batches, others]))]


def _descend(given: csr_array, answers: csr_array, features: Floats, balance: Balance) -> csr_array:
    """Gradient descent, projected onto values from 0 to 1 that keep the answers."""
    matrix = given.toarray()
    objective = Objective(matrix, features, balance)
    answered, sizes = answers.nonzero(), objective.step_sizes()
    error, gradient = objective.at(matrix)
    for _ in range(DESCENT_STEPS):
        trial = np.clip(matrix - sizes * gradient, 0, 1)
        trial[answered] = matrix[answered]
        trial_error, trial_gradient = objective.at(trial)
        if trial_error < error:
            matrix, error, gradient = trial, trial_error, trial_gradient
        else:
            sizes /= 2
    return csr_array(matrix * (matrix >= SMALLEST_LABEL))


def _squared(matrix: Floats) -> float:
    return float(np.square(matrix).sum(dtype=np.float64))
