import pytest
from playwright.sync_api import expect

from tagloom.annotations.models import Answer, Submission
from tagloom.exchange.label_files import starter_vocabulary
from tagloom.projects.models import Project
from tests.support.data import image_id, make_project
from tests.support.pages import board, has_tags, is_saved, on_image, submit, type_tag
from tests.support.processes import Server


@pytest.fixture
def project(db):
    return make_project(tags=starter_vocabulary())


@pytest.fixture
def page(open_page, web, ann):
    page = open_page(f"{web.url}/projects/zoo/", ann.user)
    on_image(page, "g/0.jpg")
    return page


def test_an_answered_suggestion_is_replaced_and_the_others_stay_put(page, manager, project):
    before = board(page)
    assert len(set(before) - {None}) == 15
    page.get_by_label(f"Yes: {before[1]}", exact=True).click()
    page.get_by_label(f"No: {before[2]}", exact=True).click()
    page.keyboard.press("Shift+KeyA")
    is_saved(page)
    after = board(page)
    assert [place for place in range(15) if after[place] != before[place]] == [1, 2, 5]
    assert len(set(after) - {None}) == 15
    submit(page)
    image = manager.get(f"images/{image_id(project, 0)}/")
    assert (image["tags"], image["negative_tags"]) == ([before[1]], sorted([before[2], before[5]]))
    assert len(Submission.objects.get().shown) == 18


def test_a_double_press_does_not_answer_the_newcomer(page):
    first = board(page)[0]
    press = "dispatchEvent(new KeyboardEvent('keydown', {key: 'q', code: 'KeyQ'}))"
    page.evaluate(f"{press}; {press}")
    is_saved(page)
    has_tags(page, [first])


def test_search_finds_parts_of_names_and_creates_tags_as_plain_text(page, project):
    page.keyboard.press("/")
    page.keyboard.type("PERSON")
    expect(page.get_by_role("option")).to_have_text(["person", "older person"])
    page.get_by_role("option", name="older person").click()
    type_tag(page, "<img src=x onerror=boom()>")
    is_saved(page)
    has_tags(page, ["older person", "<img src=x onerror=boom()>"])
    assert project.tags.last().created_by.username == "ann"


def test_a_closed_vocabulary_offers_no_new_tag(page):
    Project.objects.update(open_vocabulary=False)
    page.reload()
    on_image(page, "g/0.jpg")
    page.get_by_role("combobox").fill("zzz")
    expect(page.get_by_role("option")).to_have_text(["No such tag"])


def test_copy_change_skip_and_go_back(page, bob, manager, project):
    bob.submit(image_id(project, 2), "cat", "dog", "sun")
    page.get_by_label("Copy from 2 later: cat, dog, sun").click()
    page.get_by_label("Change to no: dog").click()
    page.get_by_label("Take back: sun").click()
    has_tags(page, ["dog"], "no")
    submit(page)
    on_image(page, "g/1.jpg")
    type_tag(page, "owl")
    page.get_by_role("button", name="Skip").click()
    on_image(page, "g/3.jpg")
    page.get_by_role("button", name="← Back").click()
    on_image(page, "g/0.jpg")
    has_tags(page, ["cat"])
    type_tag(page, "horse")
    submit(page)
    on_image(page, "g/3.jpg")
    assert [manager.tags(image_id(project, n)) for n in (0, 1)] == [["cat", "horse"], []]
    assert Answer.objects.filter(source="copied").count() == 3


def test_answers_given_offline_survive_a_reload_and_are_stored_once(open_page, web, ann, tmp_path):
    server = Server(tmp_path / "log", web.command)
    with server:
        page = open_page(f"{server.url}/projects/zoo/", ann.user)
        on_image(page, "g/0.jpg")
        type_tag(page, "cat")
        is_saved(page)
    type_tag(page, "dog")
    expect(page.locator("#saving")).to_have_text("Offline: 1 not saved yet")
    page.goto("about:blank")
    with server:
        page.goto(f"{server.url}/projects/zoo/")
        has_tags(page, ["cat", "dog"])
        is_saved(page)
    assert Answer.objects.count() == 2
