import numpy as np
import pytest

from tagloom.engine import files, index
from tagloom.engine.arrays import unit_rows


@pytest.mark.parametrize("length", [32, 37])
def test_a_stored_index_finds_and_gives_back_vectors_of_any_length(monkeypatch, length):
    monkeypatch.setattr(index, "EXACT_LIMIT", 100)
    vectors = unit_rows(np.random.default_rng(0).standard_normal((400, length), np.float32))
    stored = files.loads(index.Index, files.dumps(index.Index.of(vectors)))
    assert not len(stored.exact)
    assert stored.search(vectors, 3).index[:, 0].tolist() == list(range(400))
    assert stored.vectors(np.array([7, 3])) == pytest.approx(vectors[[7, 3]], abs=0.02)
