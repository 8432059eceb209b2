"""Another model's guesses, beside people's answers and the vocabulary's rules."""

import pytest

from tests.support.data import exported, image_id, make_project

GUESSED = {"day": 0.9, "night": 0.8, "cat": 0.7, "animal": 0.6}


@pytest.fixture
def project(db):
    return make_project(images=1, tags=GUESSED, preannotation_method="uploaded")


def upload(manager, image, tags):
    guesses = [{"image": image, "tags": tags}]
    manager.post("projects/zoo/predictions/", model="mine", predictions=guesses)


def offered(person, image):
    found = person.get(f"images/{image}/preannotations/")["results"]
    return {each["tag"]: each["probability"] for each in found}


def test_guesses_contradict_neither_people_nor_each_other(project, manager):
    manager.post("projects/zoo/tag-groups/", name="Time", exclusive=True, tags=["day", "night"])
    manager.patch(f"projects/zoo/tags/{project.tags.get(name='cat').pk}/", parent="animal")
    upload(manager, image := image_id(project, 0), GUESSED)
    assert list(offered(manager, image)) == ["day", "cat", "animal"]
    manager.submit(image, "night", negative=["animal"])
    assert list(offered(manager, image)) == ["night"]
    table = exported(project, machine_above=0.5).decode()
    assert "day" not in table
    assert "cat" not in table


def test_of_two_names_for_one_tag_the_likelier_guess_stays(project, manager):
    manager.change("merge", tag="animal", into="cat")
    upload(manager, image := image_id(project, 0), {"cat": 0.9, "animal": 0.1})
    assert offered(manager, image) == {"cat": 0.9}
