"""What one request gets from a model."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagloom.engine import files, fused, index
from tagloom.engine.fused import Because, Reason
from tagloom.engine.fused.memory import Memory
from tagloom.engine.labels import NO, YES, Labels
from tests.engine.worlds import DIMENSIONS, World, found_first, nearby, scattered

TRAINING, FRESH = np.arange(200), np.arange(200, 300)
UNTRAINED = fused.Model.untrained(DIMENSIONS)
NOTHING_KNOWN = np.zeros(20, np.int8)


@pytest.fixture(scope="module")
def world():
    return World.of(scattered(300))


@pytest.fixture(scope="module")
def model(world):
    return fused.fit(world.corpus(TRAINING), seed=0)


def submitted(world, model, row, column, image_id=5000):
    answers = np.zeros((1, 20), np.int8)
    answers[0, column] = YES
    return Memory.of([image_id], world.vectors[[row]], Labels.finished(answers), model.centre)


def test_an_empty_project_reads_the_tag_names(world):
    assert found_first(world.probabilities(UNTRAINED, FRESH), world.truth[FRESH]) > 0.75


def test_a_tag_created_after_training_is_found_by_its_name(world):
    older = fused.fit(world.corpus(TRAINING, world.truth[TRAINING, :16].astype(np.int8)), seed=0)
    new, truth = world.probabilities(older, FRESH)[:, 16:], world.truth[FRESH, 16:]
    assert np.median(new[truth]) > 0.4
    assert np.median(new[~truth]) < 0.05


@pytest.mark.parametrize("trained", [False, True])
def test_a_submit_counts_at_once_for_similar_pictures(world, model, trained):
    model = model if trained else UNTRAINED
    absent = int(np.argsort(world.prior(model, 200).logits)[10])
    before = world.prior(model, 200).logits[absent]
    twin, other = (
        world.prior(model, 200, recent=submitted(world, model, n, absent)) for n in (200, 201)
    )
    assert twin.logits[absent] > max(before, other.logits[absent]) + 1
    assert twin.grounds.carriers(absent)[0][0] == 5000


def test_a_renewed_memory_is_the_one_that_would_be_made_afresh(world, model):
    random, memory = np.random.default_rng(0), Memory.empty(len(model.centre))
    computed = random.random(40) < 0.5
    for size in (5, 12, 0, 9, 30, 30):
        computed |= random.random(40) < 0.3  # features arrive meanwhile
        ids = np.sort(random.choice(40, size, replace=False))
        vectors = world.vectors[ids] * computed[ids, None]
        labels = Labels.finished(world.truth[ids].astype(np.int8))
        memory = memory.renewed(ids, vectors.__getitem__, labels, model.centre)
        fresh = Memory.of(ids, vectors, labels, model.centre)
        np.testing.assert_allclose(memory.index.exact, fresh.index.exact, atol=1e-6)
        np.testing.assert_array_equal(memory.has_picture, fresh.has_picture)
        np.testing.assert_array_equal(memory.columns, fresh.columns)


def test_an_image_never_learns_from_its_own_answers(world, model):
    def with_answers(answers):
        corpus = world.corpus(TRAINING, np.vstack([answers, world.truth[1:200]]).astype(np.int8))
        memory = Memory.of(corpus.images.ids, corpus.images.vectors, corpus.labels, model.centre)
        return replace(model, memory=memory)

    headless = replace(with_answers(np.zeros(20)), head=UNTRAINED.head)
    own = nearby((0, 3, YES)), submitted(world, model, 0, 3, image_id=1000)
    logits = world.prior(with_answers(np.ones(20)), 0, *own).logits
    np.testing.assert_allclose(logits, world.prior(headless, 0).logits, atol=1e-4)


def test_without_a_picture_the_gallery_decides(world):
    def logit(*entries, finished=(-1,)):
        return UNTRAINED.prior(
            1, None, fused.Names.of(world.names), nearby(*entries, finished=finished)
        ).logits[3]

    assert logit((-1, 3, YES)) > logit((-9, 3, YES), finished=[-9]) > logit(finished=[])
    assert logit() > logit((-1, 3, NO))
    assert logit((fused.WINDOW + 1, 3, YES), finished=[fused.WINDOW + 1]) == logit(finished=[])


def test_a_batch_gives_what_single_requests_give(world, model):
    entries = csr_array(world.truth[TRAINING]).tocoo()
    rows = [0, 120, 210]
    for row, prior in zip(
        rows, model.priors(world.corpus(TRAINING), world.images(rows)), strict=True
    ):
        around = fused.Nearby(entries.row - row, entries.col, entries.data, TRAINING - row)
        single = world.prior(model, row, around)
        np.testing.assert_allclose(prior.logits, single.logits, atol=1e-3)
        assert prior.reasons(NOTHING_KNOWN, range(20)) == single.reasons(NOTHING_KNOWN, range(20))


def test_answers_are_final_and_no_answer_changes_nothing(world, model):
    prior, known = world.prior(model, 200), NOTHING_KNOWN.copy()
    np.testing.assert_allclose(prior.given(known), prior.probabilities, atol=1e-6)
    known[:2] = YES, NO
    assert prior.given(known)[:2].tolist() == [1, 0]


def test_reasons_name_the_picture_the_closest_neighbour_or_nothing(world, model):
    row = int(FRESH[world.truth[FRESH].sum(axis=1) == 1][0])
    column = int(world.truth[row].argmax())
    prior = world.prior(model, row)
    assert prior.reasons(NOTHING_KNOWN, [column]) == [Reason(Because.PICTURE)]
    assert all(world.truth[each - 1000, column] for each, _ in prior.grounds.carriers(column))

    prior = UNTRAINED.prior(
        1, None, fused.Names.of(world.names), nearby((-1, 3, YES), (2, 3, YES), (1, 4, NO))
    )
    assert prior.reasons(NOTHING_KNOWN, [3, 4]) == [
        Reason(Because.NEARBY, offset=-1),
        Reason(Because.COMMON),
    ]


def test_a_stored_model_answers_alike_and_the_seed_decides_it(world, model):
    stored = files.dumps(model)
    assert stored == files.dumps(fused.fit(world.corpus(TRAINING), seed=0))
    loaded = files.loads(fused.Model, stored)
    np.testing.assert_array_equal(world.prior(loaded, 0).logits, world.prior(model, 0).logits)


def test_the_approximate_index_serves_large_projects_as_well(world, model, monkeypatch):
    monkeypatch.setattr(index, "EXACT_LIMIT", 100)
    large = files.loads(fused.Model, files.dumps(fused.fit(world.corpus(TRAINING), seed=0)))
    assert not len(large.memory.index.exact)
    exact, approximate = (
        found_first(world.probabilities(each, FRESH), world.truth[FRESH]) for each in (model, large)
    )
    assert approximate > exact - 0.03


@pytest.mark.parametrize(("images", "tags"), [(0, 0), (0, 3), (3, 0), (1, 1), (2, 3), (30, 1)])
@pytest.mark.parametrize("answer", [YES, 0, NO])
@pytest.mark.parametrize("features", [0, 1])
def test_degenerate_projects_of_duplicates_give_sensible_results(images, tags, answer, features):
    world = World.of(np.ones((images + 1, tags), bool), noise=0)
    world.vectors *= features
    world.names *= features
    corpus = world.corpus(np.arange(images), np.full((images, tags), answer, np.int8))
    model = files.loads(fused.Model, files.dumps(fused.fit(corpus, seed=0)))
    for prior in model.priors(corpus, world.images(np.arange(images + 1))):
        probabilities = prior.given(np.zeros(tags, np.int8))
        assert np.isfinite(prior.scores(probabilities)).sum() == tags
        if images == 30:
            assert ((probabilities > 0.5) == (answer == YES)).all()


def test_answers_choose_among_lookalikes_before_any_training(world):
    answers = np.zeros((2, 20), np.int8)
    answers[0, [0, 1]] = answers[1, [2, 3]] = YES
    twins = Memory.of([1, 2], world.vectors[[200, 200]], Labels.finished(answers), UNTRAINED.centre)
    prior = UNTRAINED.prior(3, world.vectors[200], fused.Names.of(0 * world.names), nearby(), twins)
    yes, no = np.zeros((2, 20), np.int8)
    yes[0], no[0] = YES, NO
    assert prior.given(yes)[1] > prior.probabilities[1] > prior.given(no)[1]
    assert prior.given(yes)[3] < prior.probabilities[3] < prior.given(no)[3]
