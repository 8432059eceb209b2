import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array

from tagloom.engine import files, index
from tagloom.engine.labels import Labels
from tagloom.engine.metrics import calibration_error
from tagloom.engine.neighbours import Neighbours
from tagloom.engine.preannotations import Preannotations, RarityBoost
from tagloom.engine.tagprop import metric, preannotate
from tagloom.engine.tagprop.metric import Likelihood, learn_weights
from tagloom.engine.tagprop.sigmoids import Posterior, Sigmoids
from tagloom.engine.tagprop.spaces import Space, base_spaces, centred
from tagloom.engine.tagprop.votes import UNOBSERVED_WEIGHT, votes


def themed(images, themes=8):
    """Vectors in clusters; an image has each of its theme's two tags four times in five."""
    rng = np.random.default_rng(0)
    theme = rng.integers(themes, size=images)
    vectors = rng.normal(size=(themes, 24))[theme] + 0.5 * rng.normal(size=(images, 24))
    truth = np.eye(themes, dtype=bool)[theme].repeat(2, axis=1)
    return vectors.astype(np.float32), truth & (rng.random(truth.shape) < 0.8), theme


def test_unlabelled_images_get_their_themes_tags_with_calibrated_probabilities():
    vectors, truth, theme = themed(700)
    reported = []

    table = preannotate(
        [vectors], np.arange(300, 700), Labels.finished(truth[300:]), progress=reported.append
    )

    assert (table.tags[:300, :2] // 2 == theme[:300, None]).all()
    assert (
        calibration_error(table.tags[:300], table.probabilities[:300], truth[:300], first=2) < 0.06
    )
    assert (theme[table.neighbours[:, 0]] == theme).all()
    assert (np.diff(table.scores) <= 0).all()
    assert reported == sorted(reported)
    assert reported[-1] == pytest.approx(1)
    assert (files.loads(Preannotations, files.dumps(table)).tags == table.tags).all()


def test_a_large_projects_index_finds_nearly_the_exact_neighbours(monkeypatch):
    rows = np.arange(300, 1500)
    spaces = base_spaces([themed(1500)[0]], rows, seed=0)
    weights = np.array([3, 9], np.float32)
    exact = metric.find_neighbours(spaces, weights, rows, 20)
    for module in (metric, index):
        monkeypatch.setattr(module, "EXACT_LIMIT", 100)
    found = metric.find_neighbours(spaces, weights, rows, 20)
    assert 0.9 < (found.index[:, :, None] == exact.index[:, None]).any(axis=2).mean() < 1
    assert (rows[found.index] != np.arange(1500)[:, None]).all()
    assert (np.diff(found.similarities) <= 0).all()


def test_a_labelled_image_is_not_told_its_own_tag():
    vectors, truth, _ = themed(40)
    only_the_first = np.arange(40)[:, None] == 0
    table = preannotate(
        [vectors], np.arange(40), Labels.finished(np.hstack([truth, only_the_first]))
    )
    assert table.probabilities[0][table.tags[0] == 16] == 0
    assert (table.neighbours != np.arange(40)[:, None]).all()


@pytest.mark.parametrize("vector", [0.0, 1.0])
@pytest.mark.parametrize(
    ("images", "labelled", "tags"),
    [(0, 0, 2), (1, 0, 3), (1, 1, 1), (5, 0, 0), (5, 4, 0), (2, 1, 1), (9, 8, 1), (9, 9, 3)],
)
def test_tiny_projects_of_duplicates_stay_finite(images, labelled, tags, vector):
    labels = Labels.finished(np.ones((labelled, tags), np.int8))
    table = preannotate([np.full((images, 4), vector, np.float32)], np.arange(labelled), labels)

    assert table.tags.shape == (images, tags)
    assert np.isfinite(table.scores).all()
    assert np.isfinite(table.neighbour_weights).all()
    unlabelled = table.probabilities[labelled:]
    assert (unlabelled > 0.5).all() if labelled else not unlabelled.any()


def test_images_finished_before_a_tag_existed_hardly_vote_against_it():
    answers = csr_array(np.int8([[1, 1], [1, 0], [0, 0], [0, -1]]))
    labels = Labels.of(answers, existed=np.array([2, 1, 2, 1]))
    equally_near = Neighbours(np.array([[0, 1, 2, 3]]), np.zeros((1, 4), np.float32))
    voted = votes(equally_near, labels, labels.positives())
    assert voted[0] == pytest.approx([2 / 4, 1 / (3 + UNOBSERVED_WEIGHT)])


def test_likelihood_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    labels = Labels.finished(rng.random((12, 5)) < 0.4)
    similarities = rng.normal(size=(3, 12, 6)).astype(np.float32)
    likelihood = Likelihood(
        similarities, rng.integers(12, size=(12, 6)), labels, labels.positives()
    )
    weights = np.array([0.5, 1.0, 0.2])
    numerical = approx_fprime(weights, lambda point: likelihood.loss(point)[0], 1e-3)
    assert likelihood.loss(weights)[1] == pytest.approx(numerical, abs=2e-3)


def test_metric_learning_prefers_the_informative_distance():
    vectors, truth, _ = themed(200)
    noise = np.random.default_rng(1).normal(size=(200, 2))
    spaces = [Space(block, block, 3.0) for block in (centred(vectors), centred(noise))]
    useful, useless = learn_weights(spaces, np.arange(200), Labels.finished(truth), seed=0)
    assert useful > 3 > useless


def test_sigmoid_derivatives_match_finite_differences():
    rng = np.random.default_rng(0)
    voted = rng.random((30, 2), np.float32)
    posterior = Posterior(voted, rng.random((30, 2)) < voted, rng.random((30, 2)) < 0.8)
    point = rng.normal(size=12) / 5
    gradient, hessian = posterior.derivatives(point)
    assert gradient == pytest.approx(approx_fprime(point, posterior.loss, 1e-3), abs=0.03)
    numerical = approx_fprime(point, lambda at: posterior.derivatives(at)[0], 1e-3)
    assert hessian.toarray() == pytest.approx(numerical, abs=0.03)


def test_each_tag_gets_its_own_sigmoid():
    rng = np.random.default_rng(0)
    voted = rng.random((3000, 2), np.float32)
    truth = rng.random(voted.shape) < voted * [1, 0.3]
    fitted = Sigmoids.fit(voted, truth, np.ones_like(truth))
    assert fitted.probabilities(np.float32([[0.6, 0.6]]))[0] == pytest.approx([0.6, 0.18], abs=0.05)


def test_the_boost_lifts_a_rare_tag_only_when_it_is_plausible():
    boost, rarity = RarityBoost(strength=0.6, doubt=0.06), np.float32([1, 100])
    plausible, unlikely = boost.scores(np.float32([[0.5, 0.2], [0.02, 0.01]]), rarity)
    assert plausible[1] > plausible[0]
    assert unlikely[1] < unlikely[0]


@pytest.mark.parametrize("rare_tag_is_true", [True, False])
def test_a_boost_is_chosen_only_if_it_helps(rare_tag_is_true):
    probabilities, rarity = np.float32([[0.9, 0.8, 0.7, 0.6, 0.5, 0.3]]), np.float32([1] * 5 + [50])
    truth = np.array([[True] * 4 + [not rare_tag_is_true, rare_tag_is_true]])
    assert (RarityBoost.choose(probabilities, rarity, truth).strength > 0) == rare_tag_is_true
