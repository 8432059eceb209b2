"""Rank many images for one tag, quickly enough to learn again after every page.

Logistic regression on the pictures' vectors. Its prior points along the tag's name, so it starts
from what the name suggests and moves as far as the answers justify.
"""

from dataclasses import dataclass

import numpy as np

from tagloom.engine.arrays import Bools, Floats, sigmoid, unit_rows

# Before any answer, a picture this many deviations closer to the name than usual has even odds.
EVEN_ODDS_AT = 3.0
LOGITS_A_DEVIATION = 1.5
# The prior's standard deviations: for each dimension, for the name's direction, for the intercept.
WEIGHT_SPREAD, NAME_SPREAD, BIAS_SPREAD = 4.0, 1.0, 3.0
ITERATIONS = 30


@dataclass(frozen=True)
class Examples:
    vectors: Floats  # unit rows
    present: Bools
    weights: Floats


def tag_probabilities(
    candidates: Floats, centre: Floats, name: Floats, examples: Examples
) -> Floats:
    """p(tag) for each of the (images, length) candidates. `name` is zeros if there is none."""
    resemblance = candidates @ name
    usual, spread = float(resemblance.mean()), max(float(resemblance.std()), 1e-2)
    by_name = (examples.vectors @ name - usual) / spread
    design = np.column_stack(
        [
            WEIGHT_SPREAD * unit_rows(examples.vectors - centre),
            NAME_SPREAD * by_name,
            np.full(len(by_name), BIAS_SPREAD, np.float32),
        ]
    )
    offsets = np.asarray(LOGITS_A_DEVIATION * (by_name - EVEN_ODDS_AT), np.float32)
    shift = _most_probable(design, offsets, examples)

    # x·w for unit_rows(candidates - centre), without copying the candidates.
    weights = WEIGHT_SPREAD * shift[:-2]
    lengths = np.sqrt(np.maximum(1 - 2 * (candidates @ centre) + centre @ centre, 1e-6))
    logits = (candidates @ weights - centre @ weights) / lengths
    logits += (LOGITS_A_DEVIATION + NAME_SPREAD * shift[-2]) * (resemblance - usual) / spread
    logits += BIAS_SPREAD * shift[-1] - LOGITS_A_DEVIATION * EVEN_ODDS_AT
    return sigmoid(logits.astype(np.float32))


def _most_probable(design: Floats, offsets: Floats, examples: Examples) -> Floats:
    """The posterior mode under a standard normal prior."""

    from scipy.optimize import minimize  # loaded late, for a quick start

    def loss(parameters: Floats) -> tuple[float, Floats]:
        logits = offsets + design @ parameters.astype(np.float32)
        misfit = examples.weights @ (np.logaddexp(0, logits) - examples.present * logits)
        gradient = (examples.weights * (sigmoid(logits) - examples.present)) @ design
        return float(misfit + parameters @ parameters / 2), gradient + parameters

    start = np.zeros(design.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    return np.asarray(found.x, np.float32)
