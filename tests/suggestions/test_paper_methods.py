import math

import pytest

from tagloom.projects.models import Project
from tagloom.suggestions import live
from tests.support.data import image_id, import_files, make_project, photo
from tests.support.training import train

TAGS = ("beach", "sea", "city", "car", "rare", "unused")


@pytest.fixture
def trained(root):
    """Beaches go with the sea and cities with cars. The last image is open."""
    labels = {f"g/{n}.jpg": TAGS[:2] if n % 2 else TAGS[2:4] for n in range(39)}
    project = make_project("trained", 41, TAGS, labels | {"g/39.jpg": ["rare"]})
    assert train(root, project)["state"] == "done"
    return project


def names(suggestions):
    return [each["tag"] for each in suggestions]


def sources(suggestions):
    return [each["source"] for each in suggestions]


def test_the_rbm_follows_the_answers(trained, root):
    image = image_id(trained, 40)
    assert names(root.suggest(image, "rbm", ["beach"]))[0] == "sea"
    assert names(root.suggest(image, "rbm", ["car"]))[0] == "city"


def test_tags_below_the_threshold_come_after_the_rbm_by_frequency(trained, root):
    found = root.suggest(image_id(trained, 40), "rbm", ["beach"], ["car"])
    assert names(found) == ["sea", "city", "rare", "unused"]
    assert sources(found) == ["rbm", "rbm", "frequency", "frequency"]


def test_the_mix_alternates_and_so_does_its_first_place(trained, root):
    image = image_id(trained, 40)
    assert sources(root.suggest(image, "paper", n=3)) == ["rbm", "local", "rbm"]
    assert sources(root.suggest(image, "paper", negative=["unused"], n=3)) == [
        "local",
        "rbm",
        "local",
    ]


def test_the_projects_method_is_the_default(trained, root):
    image = image_id(trained, 40)
    for method, expected in [("none", []), ("local", ["local"]), ("rbm", ["rbm"])]:
        assert (
            root.call("patch", "projects/trained/", {"suggestion_method": method}).status_code
            == 200
        )
        assert sources(root.suggest(image, None, n=1)) == expected


@pytest.mark.parametrize("block", [2, 512])
def test_local_scores_are_equation_seven_over_the_other_images_of_the_gallery(
    project, ann, monkeypatch, block
):
    monkeypatch.setattr(live, "BLOCK", block)
    monkeypatch.setattr("tagloom.engine.local.REACH", 8)
    import_files(project, {"h/0.jpg": photo()}, labels={"h/0.jpg": ["sunset"]})
    image = image_id(project, 3)
    for number, positive, negative in [
        (0, ["cat", "sun"], []),
        (3, ["dog"], []),
        (4, ["cat"], ["sun"]),
    ]:
        ann.suggest(image, "local")  # so that each submit has to reach a warm cache
        ann.submit(image_id(project, number), *positive, negative=negative)
    local = {
        each["tag"]: each["score"]
        for each in ann.suggest(image, "local")
        if each["source"] == "local"
    }
    assert local == {"cat": pytest.approx(1 / math.log(4) + 1 / math.log(2), abs=1e-4)}


def test_local_suggestions_follow_a_changed_submission_and_a_changed_order(project, ann):
    image = image_id(project, 3)
    for tag in ("cat", "dog"):
        ann.submit(image_id(project, 2), tag)
        assert [
            each["tag"] for each in ann.suggest(image, "local") if each["source"] == "local"
        ] == [tag]
    import_files(project, {"g/2b.jpg": photo()})
    assert ann.suggest(image, "local")[0]["score"] == pytest.approx(1 / math.log(3), abs=1e-4)


def test_asking_stores_nothing_and_bad_questions_are_named(project, ann):
    url = f"images/{image_id(project, 0)}/suggest/"
    assert (
        len(ann.suggest(image_id(project, 0), "paper", ["not yet a tag"]))
        == project.tags.count()
        == 4
    )
    assert "method" in ann.call("post", url, {"method": "magic"}).json()["detail"]
    assert "n: " in ann.call("post", url, {"n": 0}).json()["detail"]
    Project.objects.update(open_vocabulary=False)
    assert "“owl”" in ann.call("post", url, {"positive": ["owl"]}).json()["detail"]
