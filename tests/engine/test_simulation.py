import numpy as np
import pytest

from tagloom.engine import simulation
from tagloom.engine.labels import NO, YES
from tagloom.engine.simulation import Effort, highest_first, interview


def in_column_order(known):
    return -np.arange(len(known), dtype=np.float32)


def test_the_annotator_answers_truthfully_and_stops_at_the_last_true_tag():
    heard = []

    def score(known):
        heard.append(known.tolist())
        return in_column_order(known)

    assert interview(highest_first(score), np.array([1, 0, 1, 0], bool)) == [0, 1, 2]
    assert heard == [[0, 0, 0, 0], [YES, 0, 0, 0], [YES, NO, 0, 0]]


def test_a_method_that_repeats_itself_is_an_error():
    with pytest.raises(ValueError, match="already answered"):
        interview(lambda known, count: [0], np.array([0, 1], bool))


def test_effort_is_interpolated_between_whole_answers():
    truth = np.array([[1, 1, 0, 0], [1, 0, 0, 1]], bool)
    effort = simulation.replay([highest_first(in_column_order)] * 2, truth)
    assert effort.found.tolist() == [0, 0.5, 0.75, 0.75, 1]
    assert effort.answers_for(0.75) == 2
    assert effort.answers_for(0.9) == pytest.approx(3.6)


def test_a_method_that_runs_out_never_gets_there():
    truth = np.array([[1, 1]], bool)
    asked = interview(lambda known, count: [] if known[0] else [0], truth[0])
    assert Effort.of([asked], truth).answers_for(0.8) is None


def test_precision_rises_with_the_known_tags_only_for_a_method_that_uses_them():
    truth = np.repeat(np.random.default_rng(0).random((300, 1)) < 0.3, 4, axis=1)

    def curves(score):
        return simulation.precision_by_recall([score] * 300, truth, seed=0)

    listening = curves(lambda known: np.full(4, known.sum(), np.float32)).mean(axis=1)
    assert (np.diff(listening) > 0).all()
    assert listening[-1] > 0.95
    np.testing.assert_allclose(curves(lambda known: np.zeros(4, np.float32)), 0.3, atol=0.08)
