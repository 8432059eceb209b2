import pytest
from playwright.sync_api import expect

from tagloom.annotations.models import Answer, Submission
from tagloom.exchange.formats.vocabulary import starter_vocabulary
from tagloom.projects.models import Entrant, Project
from tagloom.projects.tags import change_tag
from tests.support.data import image_id, make_project
from tests.support.pages import (
    board,
    has_preloaded,
    has_tags,
    is_saved,
    on_image,
    press,
    start,
    submit,
    type_tag,
)
from tests.support.sockets import Socket


@pytest.fixture
def project(db):
    return make_project(tags=starter_vocabulary())


@pytest.fixture
def page(open_page, web, ann):
    page = start(open_page(f"{web.url}/projects/zoo/", ann.user))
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
    shown = project.tags.filter(pk__in=Submission.objects.get().shown)
    assert {*before, *after} <= {tag.name for tag in shown}


def test_a_double_press_does_not_answer_the_newcomer(page):
    first = board(page)[0]
    once = "dispatchEvent(new KeyboardEvent('keydown', {key: 'q', code: 'KeyQ'}))"
    page.evaluate(f"{once}; {once}")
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
    bob.submit(image_id(project, 3), "cat", "dog", "sun")
    page.get_by_label("Copy from 3 later: cat, dog, sun").click()
    page.get_by_label("Change to no: dog").click()
    page.get_by_label("Take back: sun").click()
    has_tags(page, ["dog"], "no")
    submit(page)
    on_image(page, "g/1.jpg")
    type_tag(page, "owl")
    page.get_by_role("button", name="Skip").click()
    on_image(page, "g/2.jpg")
    page.get_by_role("button", name="Back", exact=True).click()
    on_image(page, "g/0.jpg")
    has_tags(page, ["cat"])
    type_tag(page, "horse")
    submit(page)
    on_image(page, "g/2.jpg")
    assert [manager.tags(image_id(project, n)) for n in (0, 1)] == [["cat", "horse"], []]
    assert Answer.objects.filter(source="copied").count() == 3


def test_a_refresh_moves_nothing_and_brings_its_news_to_the_extra_row(page, bob, project):
    is_saved(page)
    before = board(page)
    bob.submit(image_id(project, 3), "brand new")
    expect(page.locator('#newcomers [data-tag="brand new"]')).to_be_visible()
    assert board(page) == before


def test_one_undo_takes_back_a_whole_step(page, manager, project):
    tags = board(page)
    press(page, "KeyQ", "KeyW", "KeyN")
    expect(page.locator("#no li")).not_to_have_count(0)
    press(page, "KeyU", "Control+z")
    has_tags(page, tags[:1])
    has_tags(page, [], "no")
    press(page, "Control+Shift+z")
    submit(page)
    image = manager.get(f"images/{image_id(project, 0)}/")
    assert (image["tags"], image["negative_tags"]) == (sorted(tags[:2]), [])


def test_tags_are_carried_forward_and_applied_to_a_range(page, manager, project):
    type_tag(page, "lion")
    submit(page)
    press(page, "Space")
    has_tags(page, ["lion"])
    type_tag(page, "zebra")
    press(page, "KeyO")
    expect(page.locator("#range-tiles button")).to_have_count(6)
    press(page, "ArrowRight", "ArrowRight", "Enter")
    is_saved(page)
    on_image(page, "g/1.jpg")
    assert [manager.tags(image_id(project, n)) for n in (2, 4, 5)] == [["zebra"], ["zebra"], []]
    submit(page)
    has_tags(page, ["zebra"])


def test_a_range_says_how_much_of_it_does_not_count(page, bob, project):
    bob.submit(image_id(project, 3), negative=["lion"])
    type_tag(page, "lion")
    press(page, "KeyO")
    expect(page.locator("#range-tiles button")).to_have_count(7)
    press(page, "ArrowRight", "ArrowRight", "Enter")
    expect(page.locator("#notice")).to_contain_text("1 answer does not count.")


def test_a_guest_cannot_tag_a_range(open_page, web, manager, project, client):
    link = manager.post("projects/zoo/invitations/", public=True, consent="Yes?", images_each=2)
    client.post(link["url"], {"agree": "on"})
    guest = Entrant.objects.get().user
    page = start(open_page(f"{web.url}/projects/zoo/", guest))
    on_image(page, "g/0.jpg")
    type_tag(page, "lion")
    press(page, "KeyO")
    expect(page.locator("#range")).to_be_hidden()
    expect(page.locator("#keys")).not_to_contain_text("frames that follow")
    socket, later = Socket(web, guest, project), image_id(project, 7)
    reply = socket.send("confirm", tag="lion", yes=[later], source="range")
    socket.connection.close()
    assert (reply["type"], manager.tags(later)) == ("error", [])


def test_the_screen_follows_a_merge_a_rename_and_a_retirement(page, manager, project):
    type_tag(page, "cat")
    type_tag(page, "dog")
    is_saved(page)
    manager.change("merge", tag="dog", into="cat")
    has_tags(page, ["cat"])
    press(page, "KeyU")
    change_tag(project.tags.get(name="cat"), name="pet")
    has_tags(page, ["pet"])
    offered = next(tag for tag in board(page) if tag != "pet")
    manager.change("retire", tag=offered)
    expect(page.get_by_label(f"Yes: {offered}", exact=True)).to_be_hidden()
    submit(page)
    assert manager.tags(image_id(project, 0)) == ["pet"]
    change_tag(project.tags.get(name="pet"), name="feline")
    expect(page.get_by_label("Copy from 1 earlier: feline")).to_be_visible()


def test_tags_that_have_come_to_exclude_each_other_keep_the_image_open(page, manager):
    type_tag(page, "cat")
    type_tag(page, "dog")
    group = {"name": "pet", "exclusive": True, "required": True, "tags": ["cat", "dog"]}
    manager.post("projects/zoo/tag-groups/", **group)
    expect(page.locator("#required")).to_contain_text("pet")
    press(page, "Enter")
    expect(page.locator("#notice")).to_have_text("These tags exclude each other: cat, dog.")
    on_image(page, "g/0.jpg")


def test_a_paused_person_is_told_so_and_gets_no_further_image(page, manager):
    has_preloaded(page)
    manager.post("projects/zoo/standings/", username="ann", standing="paused")
    press(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("does not count. Your work in this project")
    expect(page.locator("#desk")).to_have_attribute("data-state", "finished")
    expect(page.locator("#why")).to_contain_text("on hold")


def test_the_picture_zooms_and_pans_and_the_arrows_then_skip_nothing(page):
    picture = page.locator("#viewer img")
    whole = picture.bounding_box()
    press(page, "+")
    zoomed = picture.bounding_box()
    press(page, "ArrowRight")
    assert zoomed["width"] == pytest.approx(1.6 * whole["width"])
    assert picture.bounding_box()["x"] == pytest.approx(zoomed["x"] - 80)
    press(page, "0")
    assert picture.bounding_box() == whole
    on_image(page, "g/0.jpg")


def test_aliases_descriptions_examples_and_history(page, bob, project):
    change_tag(
        project.tags.get(name="lion"),
        description="The big cat with a mane",
        aliases=["king of beasts"],
    )
    bob.submit(image_id(project, 7), "lion")
    page.reload()
    on_image(page, "g/0.jpg")
    type_tag(page, "king of")
    press(page, "KeyI")
    entry = page.locator("#guide li").first
    expect(entry).to_contain_text("The big cat with a mane")
    expect(entry.get_by_alt_text("g/7.jpg")).to_be_visible()
    press(page, "Escape")
    submit(page)
    press(page, "KeyH")
    expect(page.locator("#history-totals")).to_contain_text("2 of 8 images finished")
    page.locator("#history").get_by_role("button", name="lion").click()
    on_image(page, "g/0.jpg")


def test_a_flag_reaches_the_manager_as_text(page, project, manager, client):
    press(page, "KeyM")
    page.keyboard.type("<b>blurred</b>\n")
    expect(page.locator("#notice")).to_have_text("The reviewers have your flag.")
    on_image(page, "g/0.jpg")
    client.force_login(manager.user)
    assert (
        "&lt;b&gt;blurred" in client.get(f"/admin/project/zoo/images/{image_id(project, 0)}/").text
    )


def test_new_guidelines_are_shown_once_and_shortcuts_can_be_switched_off(page):
    Project.objects.update(guidelines="Tag <i>everything</i>.")
    page.reload()
    expect(page.locator("#guidelines")).to_have_text("Tag <i>everything</i>.")
    page.get_by_label("Use single-key shortcuts").uncheck()
    start(page).reload()
    on_image(page, "g/0.jpg")
    expect(page.locator("#help")).to_be_hidden()
    press(page, "KeyQ")
    has_tags(page, [])


def test_touch_alone_is_enough(open_page, web, ann, manager, project):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    page = start(open_page(f"{web.url}/projects/zoo/", ann.user, **phone))
    on_image(page, "g/0.jpg")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    tag = board(page)[0]
    page.get_by_label(f"Yes: {tag}", exact=True).tap()
    page.get_by_role("button", name="Submit").tap()
    on_image(page, "g/1.jpg")
    is_saved(page)
    assert manager.tags(image_id(project, 0)) == [tag]
