import numpy as np
import pytest

from tagloom.engine.agreement import agreement
from tagloom.engine.consensus import DEFAULT_WEIGHTS, Vote, Votes, estimate, expected_f1
from tagloom.engine.screening import Habit, Record


def simulated(accuracies, items, votes_an_item, seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(items) < 0.4
    voters = rng.random((items, len(accuracies))).argsort(axis=1)[:, :votes_an_item].ravel()
    rows = np.repeat(np.arange(items), votes_an_item)
    yes = truth[rows] == (rng.random(len(rows)) < np.array(accuracies)[voters])
    majority = np.bincount(rows, yes) > votes_an_item / 2
    return Votes(rows, voters, np.where(yes, Vote.YES, Vote.NO)), truth, (majority == truth).mean()


def test_it_finds_who_is_reliable_and_beats_the_majority():
    votes, truth, majority = simulated([0.95, 0.9, 0.8, 0.5, 0.5, 0.5, 0.5], 2000, 7, seed=0)
    crowd = estimate(votes)
    assert crowd.sensitivity == pytest.approx([0.95, 0.9, 0.8, *[0.5] * 4], abs=0.06)
    assert ((crowd.probabilities > 0.5) == truth).mean() > majority + 0.08


@pytest.mark.parametrize("seed", range(5))
def test_with_few_votes_a_person_it_does_as_well_as_the_majority(seed):
    votes, truth, majority = simulated([0.75] * 300, 400, 3, seed)
    assert ((estimate(votes).probabilities > 0.5) == truth).mean() > majority - 0.025


def test_gold_overrules_a_crowd_that_agrees_on_the_wrong_answers():
    votes, truth, _ = simulated([0.95, 0.1, 0.1], 600, 3, seed=0)
    known = np.where(np.arange(600) < 400, truth, np.nan)
    assert ((estimate(votes, known).probabilities > 0.5) == truth)[400:].mean() > 0.9


def test_a_first_no_counts_against_a_tag_where_most_tags_are_absent():
    items, voters = np.divmod(np.arange(9000), 3)
    crowd = estimate(Votes(items, voters, np.where(items % 10, Vote.PASSED, Vote.YES)))
    noes = [crowd.newcomer[Vote.NO], *crowd.weights[:, Vote.NO]]
    assert max(noes) < DEFAULT_WEIGHTS[Vote.NO] / 2


def test_one_busy_spammer_does_not_lower_the_trust_in_a_newcomer():
    votes, _, _ = simulated([0.9] * 100, 1000, 2, seed=0)
    tosses = np.random.default_rng(0).choice([Vote.YES, Vote.NO], 1000)
    spammed = Votes(
        np.r_[votes.items, :1000], np.r_[votes.voters, [100] * 1000], np.r_[votes.kinds, tosses]
    )
    assert estimate(spammed).newcomer[:2] == pytest.approx(estimate(votes).newcomer[:2], abs=0.15)


@pytest.mark.parametrize(("knowledge", "trust", "gain"), [(2, 1, 0.04), (0, 0, -0.02)])
def test_a_model_is_trusted_as_far_as_the_votes_bear_it_out(knowledge, trust, gain):
    votes, truth, _ = simulated([0.9] * 10, 4000, 2, seed=0)
    odds = 2 * np.random.default_rng(1).normal(knowledge * (truth - 0.5))
    plain, helped = estimate(votes), estimate(votes, odds=odds)
    assert helped.prior.trust == pytest.approx(trust, abs=0.15)
    before, after = (((each.probabilities > 0.5) == truth).mean() for each in (plain, helped))
    assert after > before + gain


def test_silence_does_not_confirm_a_tag_that_one_person_typed_in_error():
    said = {"accepted": 300, "passed": 1200, "typed": 30, "mistyped": 20}
    rows = [[Vote.YES] * 3, [Vote.PASSED] * 3, [Vote.TYPED] * 3, [Vote.TYPED, *[Vote.UNSEEN] * 2]]
    kinds = np.random.default_rng(0).permuted(np.repeat(rows, list(said.values()), 0), axis=1)
    crowd = estimate(Votes(*np.divmod(np.arange(kinds.size), 3), kinds.ravel()))
    assert crowd.weights[:, Vote.UNSEEN].max() <= 0
    assert crowd.probabilities[-said["mistyped"] :].max() < 0.5


@pytest.mark.parametrize(
    ("kept", "dropped", "f1"),
    [([], [], 1), ([0.8], [], 0.8), ([], [0.3], 0.7), ([1, 1], [0.5], (1 + 4 / 5) / 2)],
)
def test_the_expected_f1_matches_worked_values(kept, dropped, f1):
    assert expected_f1(kept, dropped) == pytest.approx(f1)


def test_alpha_matches_krippendorffs_binary_example():
    first, second = [0, 1, 0, 0, 0, 0, 0, 0, 1, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0, 0]
    said = np.array([first, second], bool).T
    listed = said[said.any(axis=1)]  # the items with no yes count through the chances
    items, voters = np.divmod(np.arange(listed.size), 2)
    tags = np.zeros(len(listed), int)
    found = agreement(items, voters, listed.ravel(), tags, np.array([20]), np.array([10, 10]))
    assert [found.overall, *found.of_tags, *found.of_voters] == pytest.approx([0.095] * 4, abs=1e-3)


@pytest.mark.parametrize(
    ("record", "habit"),
    [
        (Record(6, 20, 0, 70, 0), Habit.ACCEPTS),
        (Record(6, 0, 20, 0, 70), Habit.REFUSES),
        (Record(8, 14, 14, 45, 45), Habit.RANDOM),
        (Record(6, 14, 6, 10, 60), None),
        (Record(2, 0, 20, 0, 70), None),
        (Record(40, 0, 0, 0, 300), None),  # nothing is known of their sensitivity
    ],
)
def test_a_habit_is_named_only_on_enough_evidence(record, habit):
    assert record.habit() == habit


def test_specificity_is_unknown_until_an_absent_tag_is_in_question():
    items, voters = np.repeat(np.arange(300), 3), np.tile(np.arange(3), 300)
    kinds = np.full(900, Vote.TYPED)
    assert np.isnan(estimate(Votes(items, voters, kinds)).specificity).all()
    kinds[[1, 2, 4, 5]] = Vote.UNSEEN
    known = np.where(np.arange(300) < 2, 0, np.nan)
    assert estimate(Votes(items, voters, kinds), known).specificity.tolist() == [0, 1, 1]
