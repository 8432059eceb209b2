import numpy as np
import pytest

from tagloom.engine import neighbours
from tagloom.engine.neighbours import Neighbours, nearest, positions


def test_chunked_search_agrees_with_a_full_sort(monkeypatch):
    monkeypatch.setattr(neighbours, "CELLS_AT_ONCE", 1)
    vectors = np.random.default_rng(0).normal(size=(100, 6)).astype(np.float32)
    rows = np.arange(0, 100, 3)
    similarities = vectors @ vectors[rows].T
    similarities[rows, np.arange(len(rows))] = -np.inf
    reported = []

    found = nearest(vectors, vectors[rows], 4, positions(rows, 100), reported.append)

    assert (found.index == np.argsort(-similarities, axis=1)[:, :4]).all()
    assert reported == [0.32, 0.64, 0.96, 1]


def test_an_image_has_no_weight_for_itself_even_when_alone():
    vectors = np.ones((2, 3), np.float32)
    found = nearest(vectors, vectors[:1], 200, np.array([0, -1]))
    assert found.weights().tolist() == [[0], [1]]


def test_weights_are_the_softmax_of_the_similarities():
    found = Neighbours(np.array([[2, 0]]), np.log(np.float32([[3, 1]])) + 100)
    assert found.weight_matrix(3).toarray()[0] == pytest.approx([0.25, 0, 0.75], abs=1e-5)
