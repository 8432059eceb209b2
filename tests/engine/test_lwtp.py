from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from tagloom.engine import files, lwtp, tagprop
from tagloom.engine.labels import Labels
from tagloom.engine.lwtp import Collection, Steps, regions
from tagloom.engine.lwtp.comparison import Varied, compare
from tagloom.engine.lwtp.inputs import TAGPROP

NAMES = ["dog", "sky", "car", "water", "horse", "sand"]
IMAGES, LABELLED = 90, 60


@pytest.fixture(scope="module")
def truth():
    return np.eye(3, dtype=bool)[np.arange(IMAGES) // 2 % 3].repeat(2, axis=1)


@pytest.fixture(scope="module")
def collection(truth):
    """Three themes with two tags each. The first rows are unlabelled; the rest miss some tags."""
    rng = np.random.default_rng(0)
    vectors = truth @ rng.normal(size=(6, 16)) + 0.7 * rng.normal(size=(IMAGES, 16))
    rows = rng.permutation(np.arange(IMAGES - LABELLED, IMAGES))
    labels = Labels.finished(truth[rows] & (rng.random((LABELLED, 6)) < 0.7))
    hints = csr_array(truth[rows].astype(np.float32))
    descriptors = rng.random((IMAGES, regions.LENGTH), np.float32) * 3
    return Collection([vectors.astype(np.float32)], descriptors, rows, labels, NAMES, hints)


def test_all_steps_together_find_the_tags_and_can_be_stored(collection, truth):
    reported = []
    trained = lwtp.train(collection, progress=reported.append)
    model = files.loads(lwtp.Model, files.dumps(trained))

    assert np.take_along_axis(truth, model.table.tags[:, :2], axis=1).mean() > 0.95
    assert model.settings == trained.settings
    assert len(model.local_weights.weights) == collection.labels.answers.nnz
    assert reported == sorted(reported)
    assert reported[-1] == pytest.approx(1)


def test_without_its_own_steps_it_is_tagprop(collection):
    expected = tagprop.preannotate(collection.blocks, collection.labelled_rows, collection.labels)
    assert np.allclose(lwtp.train(collection, TAGPROP).table.scores, expected.scores)


@pytest.mark.parametrize(
    "change",
    [
        {"supplement": False},
        {"preprocessing": False},
        {"metric_learning": False},
        {"tag_distance": False},
        {"local_weights": False},
        {"neighbours": 5},
        {"cosegmented": 1},
    ],
    ids=str,
)
def test_each_switch_changes_the_result(collection, change):
    everything, changed = (lwtp.train(collection, steps) for steps in (Steps(), Steps(**change)))
    assert not np.allclose(everything.table.scores, changed.table.scores, atol=1e-4)


def test_preprocessing_does_not_hand_an_image_its_own_tag_back(collection, monkeypatch):
    monkeypatch.setattr("tagloom.engine.lwtp.preprocessing.SMALLEST_LABEL", 1e-9)
    answers = collection.labels.answers.toarray()
    answers[:, 0] = np.arange(LABELLED) == 7

    table = lwtp.train(replace(collection, labels=Labels.finished(answers), hints=None)).table

    offered = table.probabilities[table.tags == 0] > 0
    assert np.flatnonzero(~offered).tolist() == [collection.labelled_rows[7]]


@pytest.mark.parametrize("value", [0.0, 1.0])
@pytest.mark.parametrize(
    ("images", "labelled", "tags"),
    [(0, 0, 2), (1, 0, 3), (1, 1, 1), (5, 0, 0), (5, 4, 0), (2, 1, 1), (9, 8, 1), (9, 9, 3)],
)
def test_tiny_projects_of_duplicates_stay_finite(images, labelled, tags, value):
    collection = Collection(
        [np.full((images, 4), value, np.float16)],
        np.full((images, regions.LENGTH), value, np.float16),
        np.arange(labelled),
        Labels.finished(np.ones((labelled, tags), np.int8)),
        NAMES[:tags],
        csr_array((labelled, tags)),
    )
    table = lwtp.train(collection).table

    assert table.tags.shape == (images, tags)
    assert np.isfinite(table.scores).all()
    unlabelled = table.probabilities[labelled:]
    assert (unlabelled > 0.5).all() if labelled else not unlabelled.any()


def test_the_comparison_scores_every_variant_on_the_held_out_images(collection, truth):
    held_out = np.arange(IMAGES - LABELLED)
    rows = compare(
        collection, held_out, truth[held_out], neighbour_counts=[1, 200], cosegmented_counts=[0, 3]
    )

    precision = {(r.varied, r.method, r.neighbours): r.mean_average_precision for r in rows}
    assert precision[Varied.STEPS, "supplement", 200] > 0.95
    assert precision[Varied.NEIGHBOURS, "TagProp", 1] < precision[Varied.STEPS, "TagProp", 200]
    assert [row.cosegmented for row in rows if row.varied == Varied.COSEGMENTED] == [0, 3]


def test_the_comparison_refuses_images_that_were_trained_on(collection, truth):
    with pytest.raises(ValueError, match="Held-out"):
        compare(collection, np.arange(IMAGES), truth)
