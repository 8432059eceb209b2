import numpy as np
import pytest

from tagloom.engine.fingerprints import NEAR_BITS, components, near_duplicate_groups


@pytest.mark.parametrize("seed", range(3))
def test_groups_are_those_that_comparing_every_pair_gives(seed):
    random = np.random.default_rng(seed)
    codes = random.integers(0, 2**64, 150, np.uint64)
    for flipped in range(NEAR_BITS + 3):
        bits = random.random((60, 64)).argsort()[:, :flipped].astype(np.uint64)
        codes = np.append(codes, random.choice(codes, 60) ^ (np.uint64(1) << bits).sum(axis=1))
    near = np.bitwise_count(codes[:, None] ^ codes) <= NEAR_BITS
    expected = components(*near.nonzero(), len(codes))
    groups = near_duplicate_groups(codes.view(np.int64))
    assert ((groups[:, None] == groups) == (expected[:, None] == expected)).all()
    assert 150 < len(set(groups)) < 400
