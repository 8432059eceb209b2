import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array

from tagloom.engine.arrays import unit_rows
from tagloom.engine.labels import NO, Labels
from tagloom.engine.lwtp import preprocessing
from tagloom.engine.lwtp.preprocessing import Balance, Objective, preprocess
from tagloom.engine.lwtp.supplement import hints_from, supplemented
from tagloom.engine.lwtp.tag_space import ridge_predictions


@pytest.fixture
def objective():
    rng = np.random.default_rng(0)
    given = np.float64([[1, 1, 0], [1, 0, 0], [1, 1, 1], [0, 0, 1], [0, 0, 0]])
    return Objective(given, unit_rows(rng.normal(size=(5, 4))), Balance(alpha=0.7, beta=2))


def test_correlations_are_equation_3(objective):
    assert objective.correlations[0] == pytest.approx([1, 2 / 3, 1 / 4])


def test_the_error_equals_its_images_by_images_form(objective):
    given, features = objective.given, objective.features
    scaled = given * objective.row_scales
    tags, looks = scaled @ scaled.T, features @ features.T
    expected = (((tags - looks) ** 2).sum() - (looks**2).sum()) / (tags**2).sum()
    assert objective.at(given)[0] == pytest.approx(expected, abs=1e-6)


def test_the_gradient_matches_finite_differences(objective):
    point = np.random.default_rng(1).random(15)
    numerical = approx_fprime(point, lambda flat: objective.at(flat.reshape(5, 3))[0])
    assert objective.at(point.reshape(5, 3))[1].ravel() == pytest.approx(numerical, abs=1e-5)


@pytest.mark.parametrize("images_at_once", [100, 15])
def test_preprocessing_fills_a_gap_but_keeps_every_answer(monkeypatch, images_at_once):
    monkeypatch.setattr(preprocessing, "IMAGES_AT_ONCE", images_at_once)
    looks = np.eye(2, dtype=np.float32).repeat(15, axis=0)
    answers = looks.astype(np.int8)
    forgotten, refused, left_out = 1, 2, 0
    answers[[forgotten, refused, left_out], 0] = 0, NO, 0
    labels = Labels.finished(answers)

    result = preprocess(
        labels.positives(), labels.answers, looks, Balance(0.3, 0.5), np.arange(1, 30)
    )

    assert result[forgotten, 0] > 0.3
    answers[forgotten, 0] = 1
    assert ((result.toarray() > 0) == (answers == 1)).all()
    assert result.sum() - result[forgotten, 0] == pytest.approx(27)


def test_hints_fill_only_what_nobody_answered():
    labels = Labels.finished(np.int8([[1, NO, 0, 0]]))
    hints = csr_array([[0.5, 0.9, 0.25, 0]])
    assert supplemented(labels, hints).toarray().tolist() == [[1, 0, 0.25, 0]]


def test_only_close_reference_images_give_hints():
    similarities = np.float32([[0.9, 0.9], [0.1, -np.inf]])
    reference_tags = csr_array(np.float32([[1, 1, 0], [1, 0, 0]]))
    hints = hints_from(np.array([[0, 1], [0, 0]]), similarities, reference_tags).toarray()
    assert hints == pytest.approx(np.array([[1, 0.5, 0], [0, 0, 0]]), abs=0.01)


def test_ridge_predicts_each_example_as_if_it_had_been_left_out():
    rng = np.random.default_rng(0)
    vectors, targets = unit_rows(rng.normal(size=(12, 5))), rng.random((12, 3), np.float32)
    with_it = ridge_predictions(vectors, np.arange(12), targets)
    without_it = ridge_predictions(vectors, np.arange(1, 12), targets[1:])
    assert with_it[0] == pytest.approx(without_it[0], abs=1e-5)
