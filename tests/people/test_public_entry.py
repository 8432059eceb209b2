import csv
import io
import re

import pytest
from django.test import Client
from playwright.sync_api import expect

from tagloom.projects.members import invite, remove_member
from tagloom.projects.models import Entrant, Role
from tagloom.studies.models import QUESTIONS, Block
from tagloom.users import rates
from tests.support.data import PASSWORD, Api, image_id, make_member, make_project
from tests.support.pages import on_image, start, submit, type_tag

ORIGIN = "?PROLIFIC_PID=5f0a&STUDY_ID=77&SESSION_ID=abc"


@pytest.fixture
def link(manager):
    terms = {"consent": "We keep your tags.", "images_each": 2, "most_people": 2}
    made = manager.post("projects/zoo/invitations/", public=True, completion_code="C0DE", **terms)
    return made["url"].removeprefix("http://testserver")


def enter(link, participant=""):
    client = Client()
    return client, client.post(link, {"agree": "on", "participant_id": participant})


def test_someone_from_prolific_consents_works_and_gets_the_code(
    link, open_page, web, manager, client
):
    page = open_page(web.url + link + ORIGIN)
    page.get_by_label("I have read this").check()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="Go to the images").click()
    on_image(start(page), "g/0.jpg")
    type_tag(page, "cat")
    submit(page)
    page.goto(f"{web.url}/projects/zoo/done/")
    on_image(page, "g/1.jpg")
    page.goto(web.url + link + ORIGIN)
    on_image(page, "g/1.jpg")
    type_tag(page, "dog")
    page.keyboard.press("Enter")
    expect(page.locator("#code")).to_have_text("C0DE")
    address = "https://app.prolific.com/submissions/complete?cc=C0DE"
    expect(page.get_by_role("link", name="Return")).to_have_attribute("href", address)

    client.force_login(manager.user)
    table = client.get("/admin/project/zoo/people/work.csv").text
    [row] = [each for each in csv.DictReader(io.StringIO(table)) if each["participant_id"]]
    assert (row["participant_id"], row["study_id"], row["submitted"]) == ("5f0a", "77", "2")
    assert row["completed_at"]


def test_a_participant_id_opens_no_account_but_the_personal_link_does(link):
    _, entered = enter(link, "5f0a")
    intruder, refused = enter(link, "5f0a")
    assert "already started" in refused.text
    assert intruder.get("/api/v1/me/").status_code == 401
    personal = re.search(r"/resume/\w+/", entered.text)[0]
    intruder.post(personal)
    assert intruder.get("/api/v1/me/").json()["username"] == Entrant.objects.get().user.username


def test_a_second_turn_from_prolific_is_not_shown_the_code_of_the_first(link, project):
    client, told = Client(), {"agree": "on", "participant_id": "5f0a"}
    client.post(link + ORIGIN, told | {"study_id": "77", "session_id": "abc"})
    person = Api(Entrant.objects.get().user)
    for _ in range(2):
        person.submit(person.next(project), "cat")
    assert "C0DE" in client.get("/projects/zoo/done/").text
    assert client.get(link + ORIGIN).url == client.get(link).url == "/projects/zoo/"
    again = link + ORIGIN.replace("abc", "def")
    assert client.get(again).status_code == 200
    assert "already taken part" in client.post(again, told).text


def test_a_personal_link_stops_working_once_the_account_is_good_for_more(link):
    personal = re.search(r"/resume/\w+/", enter(link)[1].text)[0]
    other = make_project("other", 0)
    make_member(other, "eve", Role.MANAGER).memberships.update(user=Entrant.objects.get().user)
    assert Client().post(personal).status_code == 404


def link_to_another_project(**terms):
    other = make_project("other", 1)
    return f"/join/{invite(other, make_member(other, 'eve', Role.MANAGER), 1, **terms).secret}/"


def test_a_guest_of_two_projects_has_a_personal_link_to_each(link):
    client, first = enter(link)
    second_link = link_to_another_project(public=True, consent="Yes?")
    second = client.post(second_link, {"agree": "on"})
    for entered, slug in ((first, "zoo"), (second, "other")):
        elsewhere = Client()
        assert elsewhere.post(re.search(r"/resume/\w+/", entered.text)[0]).status_code == 302
        assert [p["slug"] for p in elsewhere.get("/api/v1/projects/").json()["results"]] == [slug]
    for address, slug in ((link, "zoo"), (second_link, "other")):
        page = client.get(address, follow=True)
        assert (page.status_code, page.request["PATH_INFO"]) == (200, f"/projects/{slug}/")


def test_a_guest_who_is_invited_elsewhere_makes_an_account_for_that(link):
    client, entered = enter(link)
    invitation = link_to_another_project()
    assert "Create an account" in client.get(invitation).text
    client.post(invitation, {"username": "new", "password1": PASSWORD, "password2": PASSWORD})
    assert client.get("/projects/other/").status_code == 200
    assert client.post(re.search(r"/resume/\w+/", entered.text)[0]).url == "/projects/zoo/"


def test_a_removed_guest_is_told_why_the_link_lets_them_in_no_more(link, project):
    client, _ = enter(link)
    remove_member(project, Entrant.objects.get().user)
    assert "already taken part" in client.post(link, {"agree": "on"}).text


def test_entry_needs_consent_and_a_free_place(link):
    Client().post(link, {})
    assert not Entrant.objects.exists()
    assert ["places are taken" in enter(link)[1].text for _ in range(3)] == [False, False, True]


def test_entry_is_rate_limited(link, monkeypatch):
    monkeypatch.setattr(rates, "NEW_ACCOUNTS_FROM_AN_ADDRESS", rates.Rate("entry", 1, 60))
    assert [enter(link)[1].status_code for _ in range(2)] == [200, 429]


def test_work_beyond_the_quota_is_kept_and_does_not_count(link, project):
    client, _ = enter(link)
    replies = [
        client.post(f"/api/v1/images/{image.pk}/submit/", {"positive": []}, "application/json")
        for image in project.images.all()[:3]
    ]
    assert [reply.json()["surplus"] for reply in replies] == [False, False, True]


def test_a_skipped_image_does_not_withhold_the_code(link, project):
    project.images.exclude(pk__in=[image_id(project, 0), image_id(project, 1)]).update(
        finished=True
    )
    client, _ = enter(link)
    person = Api(Entrant.objects.get().user)
    person.submit(person.next(project), "cat")
    last = person.next(project)
    assert "C0DE" not in client.get("/projects/zoo/done/", follow=True).text
    person.call("post", f"images/{last}/skip/")
    assert "C0DE" in client.get("/projects/zoo/done/").text


def test_an_entrant_sweeps_only_where_a_study_says_so(link, manager):
    enter(link)
    person = Api(Entrant.objects.get().user)
    assert "one image at a time" in person.refusal("projects/zoo/sweep/", tag="cat")
    manager.post("projects/zoo/studies/", name="Trial", methods=["none", "sweep"], minutes=1)
    person.call("post", "projects/zoo/next/")
    Block.objects.update(method="sweep")
    assert person.call("post", "projects/zoo/sweep/", {"tag": "cat"}).status_code == 200


@pytest.mark.parametrize("status", ["paused", "closed"])
def test_unsent_work_counts_if_the_page_is_next_opened_after_a_stop(link, project, manager, status):
    client, _ = enter(link)
    person = Api(Entrant.objects.get().user)
    image = person.next(project)
    manager.patch("projects/zoo/", status=status)
    client.get("/projects/zoo/")
    assert not person.submit(image, "cat")["surplus"]


def test_practice_alone_earns_the_code_when_the_project_closes(link, project, manager):
    manager.submit(gold := image_id(project, 0), "cat")
    manager.change("make_gold", filter={"id": [gold]})
    manager.patch("projects/zoo/", practice_images=1)
    client, _ = enter(link)
    person = Api(Entrant.objects.get().user)
    assert person.submit(person.next(project), "cat")["lesson"]
    assert "C0DE" not in client.get("/projects/zoo/done/", follow=True).text
    manager.patch("projects/zoo/", status="closed")
    assert "C0DE" in client.get("/projects/zoo/done/").text


def test_nobody_is_let_into_a_project_with_no_work(link, project):
    project.images.update(finished=True)
    assert "no work left" in enter(link)[1].text
    assert not Entrant.objects.exists()


def test_the_quota_waits_for_the_end_of_a_study(link, project, manager):
    manager.post("projects/zoo/studies/", name="Trial", methods=["none", "local"], minutes=1)
    client, _ = enter(link)
    person = Api(Entrant.objects.get().user)
    for _ in range(2):
        for _ in range(2):
            assert not person.submit(person.next(project), active_ms=30_000)["surplus"]
        assert "C0DE" not in client.get("/projects/zoo/done/", follow=True).text
        person.post("projects/zoo/ratings/", **dict.fromkeys(QUESTIONS, 3))
    assert "C0DE" in client.get("/projects/zoo/done/").text
