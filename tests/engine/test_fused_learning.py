"""What the fused method learns about a project."""

import numpy as np
import pytest

from tagloom.engine import fused
from tagloom.engine.arrays import top
from tagloom.engine.fused import Because, Reason
from tagloom.engine.labels import NO, YES
from tagloom.engine.metrics import calibration_error
from tests.engine.worlds import DIMENSIONS, World, found_first, nearby, scattered

TRAINING, FRESH = np.arange(300), np.arange(300, 500)


def fit(world):
    return fused.fit(world.corpus(TRAINING), seed=0)


def test_names_that_mean_nothing_give_way_to_the_labels():
    world = World.of(scattered(500), readable=False)
    model, truth = fit(world), world.truth[FRESH]
    assert found_first(world.probabilities(fused.Model.untrained(DIMENSIONS), FRESH), truth) < 0.3
    assert found_first(world.probabilities(model, FRESH), truth) > 0.8


def test_video_frames_lean_on_their_neighbours_and_unrelated_photos_do_not():
    def pull_of_the_previous_image(truth):
        world = World.of(truth, noise=1.0)
        model = fit(world)
        pulls = [
            world.prior(model, row, nearby((-1, 3, YES))).logits[3]
            - world.prior(model, row, nearby(finished=[-1])).logits[3]
            for row in FRESH[:20]
        ]
        return np.mean(pulls)

    assert pull_of_the_previous_image(scattered(50).repeat(10, axis=0)) > 2
    assert abs(pull_of_the_previous_image(scattered(500))) < 0.7


def test_probabilities_are_calibrated():
    world = World.of(scattered(500), noise=0.4)
    probabilities = world.probabilities(fit(world), FRESH)
    ranked = top(probabilities, 5)
    stated = np.take_along_axis(probabilities, ranked, axis=1)
    assert calibration_error(ranked, stated, world.truth[FRESH]) < 0.06


def test_it_works_while_half_the_features_are_missing():
    world = World.of(scattered(500))
    world.vectors[:300:2] = 0
    model = fit(world)
    assert found_first(world.probabilities(model, FRESH), world.truth[FRESH]) > 0.8
    blind = model.prior(1, None, fused.Names.of(world.names), nearby())
    assert blind.probabilities.mean() == pytest.approx(0.1, abs=0.04)


def test_every_yes_and_no_moves_the_tags_that_go_with_it():
    world = World.of(scattered(300, tags=10, rate=0.25).repeat(2, axis=1))
    world.vectors[:] = 0
    prior = world.prior(fit(world), 0)
    yes, no = np.zeros((2, 20), np.int8)
    yes[[0, 6]], no[0] = YES, NO
    assert prior.given(yes)[1] > 2 * prior.probabilities[1]
    assert prior.given(no)[1] < 0.7 * prior.probabilities[1]
    assert prior.reasons(yes, [1, 7]) == [Reason(Because.GOES_WITH, column=n) for n in (0, 6)]


@pytest.mark.parametrize(("readable", "typed"), [(True, 0.0), (False, 0.25)])
def test_rare_tags_do_not_starve_when_only_suggestions_are_answered(readable, typed):
    """A simulated annotator answers five suggestions an image, and seldom or never types."""
    rates = np.where(np.arange(40) < 6, 0.3, 0.02)
    world = World.of(scattered(1000, tags=40, rate=rates), readable=readable)
    rng, fresh = np.random.default_rng(0), np.arange(600, 1000)

    def rare_tags_offered(model):
        offered = np.zeros((len(fresh), 40), bool)
        np.put_along_axis(offered, top(world.probabilities(model, fresh), 5), True, axis=1)
        return offered[:, 6:][world.truth[fresh, 6:]].mean()

    model, answers = fused.Model.untrained(DIMENSIONS), np.zeros((600, 40), np.int8)
    history = [rare_tags_offered(model)]
    for batch in np.split(np.arange(600), 3):
        for row, shown in zip(batch, top(world.probabilities(model, batch), 5), strict=True):
            answers[row, shown] = np.where(world.truth[row, shown], YES, NO)
            answers[row, world.truth[row] & (rng.random(40) < typed)] = YES
        done = np.arange(batch[-1] + 1)
        model = fused.fit(world.corpus(done, answers[done]), seed=0)
        history.append(rare_tags_offered(model))
    assert np.diff(history).min() > -0.05
    assert history[-1] > 0.85
