"""Whatever happens on the way, each answer is stored once and the page says what is saved."""

import json

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tagloom.annotations.models import Answer, Submission
from tests.support.data import PASSWORD, image_id
from tests.support.pages import has_preloaded, has_tags, is_saved, on_image, start, submit, type_tag
from tests.support.processes import Server, wait_until


@pytest.fixture
def visit(open_page, web, ann):
    def visited(prepare=None, server=web):
        page = start(open_page(f"{server.url}/projects/zoo/", ann.user, prepare))
        on_image(page, "g/0.jpg")
        return page

    return visited


def stored():
    return list(Answer.objects.order_by("pk").values_list("tag__name", flat=True))


def test_work_goes_on_through_a_restart_and_survives_a_reload(
    visit, web, manager, project, tmp_path
):
    server = Server(tmp_path / "log", web.command)
    with server:
        page = visit(server=server)
        has_preloaded(page)
    type_tag(page, "cat")
    page.keyboard.press("Enter")
    on_image(page, "g/1.jpg")
    type_tag(page, "dog")
    expect(page.locator("#saving")).to_have_text("Offline: 3 not saved yet")
    page.goto("about:blank")
    with server:
        page.goto(f"{server.url}/projects/zoo/")
        on_image(page, "g/1.jpg")
        has_tags(page, ["dog"])
        is_saved(page)
    assert (stored(), manager.tags(image_id(project, 0))) == (["cat", "dog"], ["cat"])


def test_going_back_while_offline_is_refused_and_work_goes_on(visit):
    page = visit()
    has_preloaded(page)
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    on_image(page, "g/1.jpg")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#notice")).to_have_text("That cannot be done offline.")
    type_tag(page, "cat")
    page.context.set_offline(False)
    is_saved(page)
    on_image(page, "g/1.jpg")
    assert stored() == ["cat"]


def test_a_tag_retired_while_offline_is_named_and_the_rest_is_kept(visit, manager, project):
    page = visit()
    has_preloaded(page)
    page.context.set_offline(True)
    type_tag(page, "cat")
    type_tag(page, "dog")
    page.keyboard.press("Enter")
    on_image(page, "g/1.jpg")
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    on_image(page, "g/2.jpg")
    address = page.url
    page.goto("about:blank")
    manager.change("retire", tag="dog")
    page.context.set_offline(False)
    page.goto(address)
    expect(page.locator("#notice")).to_have_text(
        "The tag “dog” has been retired. Your other answers are kept."
    )
    is_saved(page)
    assert manager.tags(image_id(project, 1)) == ["cat"]


def test_an_answer_whose_reply_is_lost_is_sent_again_and_stored_once(visit):
    answers = []

    def lose_the_first_reply(page_side):
        server_side = page_side.connect_to_server()
        page_side.on_message(
            lambda text: (
                answers.append(text) if '"answer"' in text else None,
                server_side.send(text),
            )
        )
        server_side.on_message(
            lambda text: (
                page_side.close()
                if len(answers) == 1 and "suggestions" in json.loads(text)
                else page_side.send(text)
            )
        )

    page = visit(lambda context: context.route_web_socket("**/socket/", lose_the_first_reply))
    type_tag(page, "cat")
    is_saved(page)
    assert (len(answers), stored()) == (2, ["cat"])


def test_tagging_goes_on_where_sockets_are_blocked(visit, bob, manager, project):
    page = visit(
        lambda context: context.route_web_socket("**/socket/", lambda socket: socket.close())
    )
    type_tag(page, "cat")
    submit(page)
    assert manager.tags(image_id(project, 0)) == ["cat"]
    bob.submit(image_id(project, 4), "sun")
    expect(page.get_by_label("Copy from 3 later: sun")).to_be_visible()


def test_an_expired_sign_in_loses_nothing(visit, ann):
    page = visit()
    Session.objects.all().delete()
    ann.user.password = make_password(PASSWORD, hasher="pbkdf2_sha256")  # the server's hasher
    ann.user.save()
    page.wait_for_timeout(2100)  # the socket checks its sign-in every two seconds
    type_tag(page, "cat")
    expect(page.locator("#saving")).to_have_text("Offline: 1 not saved yet")
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Username").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    has_tags(page, ["cat"])
    is_saved(page)
    assert stored() == ["cat"]


def test_a_second_tab_shows_the_same_draft_and_doubles_nothing(visit):
    first = visit()
    second = first.context.new_page()
    second.goto(first.url)
    on_image(second, "g/0.jpg")
    type_tag(first, "cat")
    has_tags(second, ["cat"])
    type_tag(second, "dog")
    for page in (second, first):
        submit(page)
    assert wait_until(stored) == ["cat", "dog"]
    assert Submission.objects.get().answers.count() == 2
