import numpy as np
import pytest
import skimage.data
from PIL import Image

from tagloom.engine.arrays import unit_rows
from tagloom.engine.lwtp import classic, regions
from tagloom.engine.lwtp.classic import texture


def test_every_block_finds_a_shrunken_copy_closer_than_other_photographs():
    cat, *others = (
        Image.fromarray(getattr(skimage.data, name)()) for name in ("chelsea", "coffee", "rocket")
    )
    stored = np.array(
        [classic.describe(each) for each in (cat, cat.reduce(2), *others)], np.float16
    )

    for name, block in zip(classic.BLOCK_LENGTHS, classic.blocks(stored), strict=True):
        original, copy, *rest = unit_rows(block.astype(np.float32))
        distances = np.linalg.norm(np.array(rest) - original, axis=1)
        assert np.linalg.norm(copy - original) < 0.7 * distances.min(), name


def test_gist_responds_to_the_direction_of_stripes():
    stripes = np.tile(
        np.float32(0.5 + 0.4 * np.sin(np.arange(texture.SIDE) / 2)), (texture.SIDE, 1)
    )
    shape = texture.GIST_SCALES, texture.GIST_ORIENTATIONS, -1
    strongest = [
        texture.gist(np.ascontiguousarray(grey)).reshape(shape).sum(axis=(0, 2)).argmax()
        for grey in (stripes, stripes.T)
    ]
    assert strongest == [0, texture.GIST_ORIENTATIONS // 2]


@pytest.mark.parametrize("extractor", [classic, regions])
@pytest.mark.parametrize(("mode", "size"), [("L", (1, 1)), ("RGBA", (900, 2)), ("P", (3, 500))])
def test_blank_and_oddly_shaped_pictures_have_finite_descriptors(extractor, mode, size):
    vector = extractor.describe(Image.new(mode, size))
    assert vector.shape == (extractor.LENGTH,)
    assert np.isfinite(vector.astype(np.float16)).all()


def test_vectors_of_another_feature_set_are_refused():
    with pytest.raises(ValueError, match="not 768"):
        classic.blocks(np.zeros((2, 768), np.float32))
