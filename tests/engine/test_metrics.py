import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from tagloom.engine.metrics import calibration_error, five_tag_scores, mean_average_precision


def test_five_tag_scores_average_over_the_tags_that_occur():
    truth = np.zeros((2, 8), bool)
    truth[0, [0, 5]] = truth[1, [0, 1]] = True
    ranked = np.array([[0, 1, 2, 3, 4, 5], [1, 2, 3, 4, 6, 0]])  # the sixth places do not count

    scores = five_tag_scores(ranked, truth)

    assert scores.precision == pytest.approx((1 + 1 / 2 + 0) / 3)
    assert scores.recall == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert scores.f1 == pytest.approx(0.5)
    assert scores.recalled_tags == 2


def test_nothing_true_scores_zero():
    truth = np.zeros((1, 2), bool)
    assert five_tag_scores(np.array([[0, 1]]), truth).f1 == 0
    assert mean_average_precision(np.ones((1, 2), np.float32), truth) == 0


def test_mean_average_precision_agrees_with_scikit_learn_on_tied_scores():
    rng = np.random.default_rng(0)
    truth = rng.random((60, 5)) < 0.3
    scores = (rng.integers(0, 4, truth.shape) + truth).astype(np.float32)
    expected = average_precision_score(truth, scores)
    assert mean_average_precision(scores, truth) == pytest.approx(expected)


def test_calibration_error_weighs_each_bin_by_its_size():
    truth = np.array([[True, False], [False, False]])
    probabilities = np.float32([[1.0, 0.25], [0.9, 0.05]])
    error = calibration_error(np.array([[0, 1], [0, 1]]), probabilities, truth)
    assert error == pytest.approx((0.9 + 0.25 + 0.05) / 4)
