import numpy as np
import pytest
from PIL import Image, ImageDraw

from tagloom.engine.labels import Labels
from tagloom.engine.lwtp import regions
from tagloom.engine.lwtp.local_weights import Claims, LocalWeights
from tagloom.engine.lwtp.wordnet import Kind, kind_of
from tagloom.engine.neighbours import Neighbours

NAMES = ["ball", "grass", "Wiese"]
BALL, GRASS, UNKNOWN = range(3)


def lawn(*squares):
    """A green picture with squares, each (colour, left, upper, side) in grid cells."""
    picture = Image.new("RGB", (120, 120), "green")
    for colour, left, upper, side in squares:
        corners = [10 * left, 10 * upper, 10 * (left + side) - 1, 10 * (upper + side) - 1]
        ImageDraw.Draw(picture).rectangle(corners, colour)
    return regions.describe(picture)


def weigh(cosegmented):
    """Three lawns with a red ball. The first also has a blue square, and the second a big ball."""
    pictures = [
        lawn(("red", 1, 1, 3), ("blue", 8, 8, 3)),
        lawn(("red", 5, 2, 5)),
        lawn(("red", 2, 7, 3)),
    ]
    descriptors = np.array(pictures, np.float16).__getitem__
    similar = Neighbours(np.array([[2, 1, 0], [0, 2, 1], [0, 1, 2]]), np.zeros((3, 3), np.float32))
    positives = Labels.finished(np.int8([[1, 1, 1], [1, 1, 1], [1, 0, 0]])).positives()
    claims = Claims.find(positives, np.arange(3), similar, NAMES, cosegmented)
    weights = LocalWeights(claims, claims.relative_areas(descriptors))
    return lambda row, tag: weights.region(row, tag, descriptors)


def test_an_object_gets_the_salient_region_that_its_partners_share():
    ball, alone = weigh(3)(0, BALL), weigh(0)(0, BALL)
    assert ball.mask[2, 2] > 0.9
    assert ball.mask[6, 6] < 0.1
    assert ball.mask[9, 9] < 0.1 < alone.mask[9, 9]


def test_a_scene_gets_the_background():
    grass = weigh(3)(0, GRASS)
    assert grass.kind == Kind.SCENE
    assert grass.mask[6, 6] > 0.8 > 0.1 > grass.mask[2, 2]


def test_partners_are_the_nearest_other_images_with_the_tag():
    assert weigh(3)(0, BALL).partners.tolist() == [2, 1]
    assert weigh(1)(0, GRASS).partners.tolist() == [1]


def test_weights_follow_area_and_are_neutral_for_unknown_words():
    region = weigh(3)
    assert region(1, BALL).weight > 1 > region(2, BALL).weight
    assert region(0, UNKNOWN).weight == region(1, UNKNOWN).weight == 1
    assert region(2, GRASS) is None


@pytest.mark.parametrize(
    ("kind", "tags"),
    [
        (Kind.OBJECT, ["Dog", "geese", "puppies", "polar bear", "rusty bicycles", "people"]),
        (Kind.SCENE, ["sky", "water", "grass", "beach", "road", "sunset"]),
        (Kind.UNKNOWN, ["", "quickly", "Fahrrad", "犬"]),
    ],
)
def test_wordnet_tells_objects_from_scenes(kind, tags):
    assert {tag: kind_of(tag) for tag in tags} == dict.fromkeys(tags, kind)
