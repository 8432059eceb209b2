from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagloom.engine import files, rbm, rbm_search
from tagloom.engine.labels import NO, YES, Labels
from tagloom.engine.rbm import Rbm


def themed(images, seed=0):
    """Yes-only answers: each image has one of four themes, and most of that theme's three tags."""
    rng = np.random.default_rng(seed)
    in_theme = np.arange(12) // 3 == rng.integers(4, size=(images, 1))
    return (in_theme & (rng.random((images, 12)) < 0.85)).astype(np.int8)


def fit(labels, seed=0):
    return rbm.train(labels, hidden=16, weight_decay=1e-3, seed=seed)


def marginals(model, answers=None):
    known = np.zeros(len(model.visible_bias), np.int8)
    for tag, answer in (answers or {}).items():
        known[tag] = answer
    return model.marginals(known, np.random.default_rng(0), samples=5000)


@pytest.mark.parametrize("answers", [{}, {0: YES}, {1: NO, 4: YES}])
def test_gibbs_sampling_agrees_with_exact_enumeration(answers):
    rng = np.random.default_rng(1)
    model = Rbm(*(rng.standard_normal(shape, np.float32) for shape in [(6, 3), 6, 3]))
    weighted, total = np.zeros(6), 0.0
    for state in product([0, 1], repeat=9):
        v, h = np.split(np.array(state), [6])
        if all(v[tag] == (answer == YES) for tag, answer in answers.items()):
            weight = np.exp(v @ model.weights @ h + v @ model.visible_bias + h @ model.hidden_bias)
            weighted += weight * v
            total += weight
    np.testing.assert_allclose(marginals(model, answers), weighted / total, atol=0.02)


def test_a_yes_raises_the_tags_that_go_with_it_and_a_no_lowers_them():
    model = fit(Labels.finished(themed(400)))
    after_yes = marginals(model, {0: YES})
    assert after_yes[1:3].min() > 0.6
    assert after_yes[3:].max() < 0.2
    assert marginals(model, {0: NO, 1: NO})[2] < marginals(model)[2] / 2


def test_yes_only_data_does_not_teach_that_every_tag_is_present():
    answers = themed(400)
    expected_tags = marginals(fit(Labels.finished(answers))).sum()
    assert expected_tags == pytest.approx(answers.sum(axis=1).mean(), abs=0.5)


def test_images_finished_before_a_tag_existed_do_not_count_against_it():
    answers = themed(600)
    answers[:500, 11] = 0
    late = Labels.of(csr_array(answers), np.where(np.arange(600) < 500, 11, 12))
    assert marginals(fit(late), {9: YES, 10: YES})[11] > 0.6
    assert marginals(fit(Labels.finished(answers)), {9: YES, 10: YES})[11] < 0.3


def test_it_learns_when_most_answers_are_missing():
    observed = np.random.default_rng(2).random((3000, 12)) < 0.3
    answers = np.where(themed(3000), YES, NO).astype(np.int8) * observed
    after_yes = marginals(fit(Labels.of(csr_array(answers), np.zeros(3000, np.int64))), {0: YES})
    assert after_yes[1:3].min() > 0.6
    assert after_yes[3:].max() < 0.2


def test_a_no_is_stronger_evidence_than_no_answer():
    present = np.random.default_rng(0).random((2000, 2)) < 0.5
    answers = np.where(present, YES, [0, NO]).astype(np.int8)
    unanswered, refused = marginals(fit(Labels.finished(answers)))
    assert unanswered == pytest.approx(0.5 / 0.9, abs=0.025)
    assert refused == pytest.approx(0.5, abs=0.025)


def test_five_images_are_enough_to_learn_from():
    answers = np.array([[1, 1, 0, 0]] * 2 + [[0, 0, 1, 1]] * 3, np.int8)
    after_yes = marginals(fit(Labels.finished(answers)), {0: YES})
    assert after_yes[1] > 0.7 > 0.3 > after_yes[2]


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (30, 2)])
@pytest.mark.parametrize("answer", [0, YES])
def test_degenerate_projects_give_finite_probabilities(shape, answer):
    labels = Labels.finished(np.full(shape, answer, np.int8))
    settings = rbm_search.choose_settings(labels, seed=0)
    model = rbm.train(labels, hidden=settings.hidden, weight_decay=settings.weight_decay, seed=0)
    assert np.isfinite(marginals(model)).sum() == shape[1]


def test_the_seed_decides_the_model():
    labels = Labels.finished(themed(50))
    first, again, other = (files.dumps(fit(labels, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_search_rejects_settings_that_cannot_learn(monkeypatch):
    monkeypatch.setattr(rbm_search, "HIDDEN_SIZES", (1, 16))
    monkeypatch.setattr(rbm_search, "PRIOR_PRECISIONS", (3000.0, 0.3))
    settings = rbm_search.choose_settings(Labels.finished(themed(300)), seed=0)
    assert settings == rbm_search.Settings(16, 0.3 / 300)
