import numpy as np
import pytest
from PIL import Image

from tagloom.engine.fingerprints import NEAR_BITS, components, fingerprint, near_duplicate_groups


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


def test_plain_and_striped_pictures_are_grouped_only_with_their_copies():
    colours = ["red", "green", "blue", "white", "black", "grey"]
    ramp = Image.linear_gradient("L")
    pictures = [*(Image.new("RGB", (256, 256), each) for each in colours), ramp, ramp.rotate(90)]
    copies = [picture.resize((128, 128)) for picture in pictures[:6]]
    groups = near_duplicate_groups(np.array([fingerprint(each) for each in pictures + copies]))
    assert len(set(groups)) == len(pictures)
    assert (groups[:6] == groups[-6:]).all()
