import pytest
from playwright.sync_api import expect

from tagloom.curation.synonyms import likely_synonyms
from tests.support.data import crowd, image_id, import_labels, make_project
from tests.support.pages import has_tags, on_image, start, submit, type_tag


@pytest.fixture
def project(db):
    return make_project(tags=["cat", "dog", "pet", "animal", "day", "night"])


@pytest.fixture
def set_parent(project, manager):
    def call(name, parent):
        path = f"projects/zoo/tags/{project.tags.get(name=name).pk}/"
        return manager.call("patch", path, {"parent": parent})

    for name, parent in [("cat", "pet"), ("dog", "pet"), ("pet", "animal")]:
        call(name, parent)
    return call


@pytest.fixture
def group(manager):
    manager.post("projects/zoo/tag-groups/", name="time", tags=["day", "night"], required=True)


def test_a_tag_implies_its_ancestors_however_it_was_given(project, set_parent, ann, manager):
    ids = [image_id(project, number) for number in range(4)]
    ann.submit(ids[0], "cat", negative=["animal"])
    ann.post("projects/zoo/sweep/confirm/", tag="cat", yes=[ids[1]])
    import_labels(project, "file,tags\ng/2.jpg,cat\n")
    manager.post(f"images/{ids[3]}/decide/", positive=["cat"])
    assert [manager.tags(image) for image in ids] == [["animal", "cat", "pet"]] * 4
    assert {each["tag"] for each in ann.suggest(ids[0], None, ["cat"])} == {"dog", "day", "night"}
    set_parent("pet", None)
    assert manager.tags(ids[1]) == ["cat", "pet"]
    manager.post(f"images/{ids[1]}/decide/", negative=["pet"])
    assert manager.tags(ids[1]) == []


def test_people_who_differ_on_the_kind_still_agree_on_the_parent(project, set_parent, manager):
    manager.patch("projects/zoo/", overlap=3)
    for person, tags in zip(crowd(project, 3), [["cat"], ["dog"], []], strict=True):
        person.submit(image_id(project, 0), *tags)
    assert manager.tags(image_id(project, 0)) == ["animal", "pet"]


def test_a_cycle_is_refused(set_parent, manager):
    assert "is itself a kind of" in set_parent("animal", "cat").json()["detail"]
    assert set_parent("cat", "cat").status_code == 400
    merge = {"action": "merge", "tag": "animal", "into": "cat"}
    assert "other way round" in manager.refusal("projects/zoo/changes/", **merge)


def test_groups_bind_every_interface(project, group, ann, manager):
    image = image_id(project, 0)
    assert "needs one of these: day, night" in ann.refusal(f"images/{image}/submit/", positive=[])
    assert "only one" in ann.refusal(f"images/{image}/submit/", positive=["day", "night"])
    assert "only one" in import_labels(project, "file,tags\ng/0.jpg,day|night\n").errors[0]
    ann.submit(image, "day")
    ann.post("projects/zoo/sweep/confirm/", tag="night", yes=[image])
    assert manager.tags(image) == ["night"]
    manager.change("add_tag", tag="day", filter={"id": [image]})
    assert manager.tags(image) == ["day"]


def test_the_workspace_keeps_to_the_groups(project, group, ann, manager, open_page, web):
    page = start(open_page(f"{web.url}/projects/zoo/", ann.user))
    on_image(page, "g/0.jpg")
    type_tag(page, "cat")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_have_text("First choose a tag for “time”.")
    page.locator("#required").get_by_role("button", name="day").click()
    type_tag(page, "night")
    has_tags(page, ["cat", "night"])
    submit(page)
    assert manager.tags(image_id(project, 0)) == ["cat", "night"]


def test_an_annotators_new_tag_works_at_once_and_waits_for_approval(project, ann, manager):
    ann.submit(image_id(project, 0), "Cats")
    [tag] = [each for each in manager.get("projects/zoo/tags/")["results"] if each["proposed"]]
    assert likely_synonyms(project) == [("cat", "Cats")]
    assert not manager.patch(f"projects/zoo/tags/{tag['id']}/")["proposed"]
