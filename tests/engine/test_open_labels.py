"""Answers on open images, such as keywords, teach no model to say yes to every tag."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagloom.engine import fused, rbm
from tagloom.engine.fused.memory import Memory
from tagloom.engine.labels import NO, YES, Labels
from tagloom.engine.neighbours import Neighbours
from tagloom.engine.tagprop.votes import observed, votes
from tests.engine.worlds import World, scattered

TRAINING, FRESH = np.arange(300), np.arange(300, 400)
WORLD = World.of(scattered(400, tags=40, rate=0.07))
TAGS_AN_IMAGE = WORLD.truth.sum(axis=1).mean()


def left_open(answers):
    """The rows that have an answer, and their labels."""
    rows = np.flatnonzero(answers.any(axis=1))
    return rows, Labels.of(csr_array(answers[rows].astype(np.int8)), np.zeros_like(rows))


def expected_by_fused(answers):
    rows, labels = left_open(answers)
    model = fused.fit(fused.Corpus(WORLD.images(rows), labels, WORLD.names), seed=0)
    return WORLD.probabilities(model, FRESH)


def test_an_open_image_with_a_listed_tag_has_passed_over_the_other_listed_ones():
    # Two keywords, a swept tag and an unused one.
    answers = np.array([[YES, 0, 0, 0], [0, YES, 0, 0], [0, 0, YES, 0], [0, 0, NO, 0]])
    known = observed(left_open(answers)[1])
    assert known.astype(int).tolist() == [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0]]


@pytest.mark.parametrize("seed", range(20))
def test_every_way_of_counting_agrees_on_what_was_observed(seed):
    rng = np.random.default_rng(seed)
    answers = rng.choice(np.int8([YES, NO, 0]), (12, 6), p=[0.25, 0.05, 0.7])
    labels = Labels.of(csr_array(answers), rng.choice([0, 0, 3, 6], 12))
    weights = rng.random((2, 12), np.float32)
    met = labels.met(np.arange(12)[:, None], np.arange(6))
    np.testing.assert_allclose(labels.weight_that_met(csr_array(weights)), weights @ met, 1e-5)
    memory = Memory.of(np.arange(12), WORLD.vectors[:12], labels, WORLD.vectors[0] * 0)
    ballots = memory.ballots(np.tile(np.arange(12), (2, 1)), 6)
    np.testing.assert_allclose(ballots.seen(weights), weights @ observed(labels), 1e-5)


def test_keywords_give_the_fused_model_honest_probabilities():
    probabilities = expected_by_fused(WORLD.truth[TRAINING])
    assert probabilities.sum(axis=1).mean() == pytest.approx(TAGS_AN_IMAGE, rel=0.25)
    assert WORLD.truth[FRESH][probabilities > 0.5].mean() > 0.85


def test_one_tag_given_to_many_images_says_little_of_the_others():
    probabilities = expected_by_fused(WORLD.truth[TRAINING] * (np.arange(40) == 0))
    assert probabilities[:, 1:].sum(axis=1).mean() < 2 * TAGS_AN_IMAGE


def test_keywords_do_not_teach_the_rbm_that_every_tag_is_present():
    model = rbm.train(left_open(WORLD.truth)[1], hidden=16, weight_decay=1e-3, seed=0)
    marginals = model.marginals(np.zeros(40, np.int8), np.random.default_rng(0), samples=2000)
    assert marginals.sum() == pytest.approx(TAGS_AN_IMAGE, rel=0.25)


def test_a_keyword_that_one_of_four_neighbours_has_gets_a_quarter_of_the_vote():
    labels = left_open(np.eye(4))[1]
    equally_near = Neighbours(np.array([[0, 1, 2, 3]]), np.zeros((1, 4), np.float32))
    assert votes(equally_near, labels, labels.positives())[0] == pytest.approx([0.25] * 4)
