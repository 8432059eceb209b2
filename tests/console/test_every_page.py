"""What holds for all of the manager's pages."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from tagloom.console.admin import PROJECT_PAGES
from tagloom.users.models import User
from tests.people.test_access import RULES
from tests.support.campaign import MARKUP, full_campaign
from tests.support.data import Api, import_files, make_member, photo
from tests.support.pages import start

MOST_QUERIES = 32


def addresses(parts):
    prefix = "admin/project/<slug>/"
    routes = [route for method, route in RULES if method == "GET" and route.startswith(prefix)]
    assert len(routes) > len(PROJECT_PAGES) / 2
    return ["/admin/", *("/" + re.sub(r"<(\w+)>", lambda p: str(parts[p[1]]), r) for r in routes)]


def test_no_page_makes_more_queries_as_the_project_grows(db, client):
    project, parts = full_campaign()
    client.force_login(User.objects.get(username="owner"))

    def count(url):
        client.get(url, follow=True)  # fills the caches
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        return len(queries)

    before = {url: count(url) for url in addresses(parts)}
    import_files(project, {f"more {n}/{n}.jpg": photo() for n in range(6)})
    for number, image in enumerate(project.images.filter(path__startswith="more")):
        Api(make_member(project, f"more{number}")).submit(image.pk, f"tag {number}", "cat")
    assert {url: count(url) for url in before} == before
    assert {url: queries for url, queries in before.items() if queries > MOST_QUERIES} == {}


def test_markup_stays_text_and_no_page_breaks_the_content_security_policy(db, web, open_page):
    project, parts = full_campaign()
    page, complaints = open_page(web.url, User.objects.get(username="owner")), []
    page.on("console", lambda said: "Security Policy" in said.text and complaints.append(said.text))
    marked = f"/admin/project/zoo/images/{project.images.last().pk}/"
    for url in [*addresses(parts), marked, "/", "/api/docs/"]:
        if not url.endswith(".csv"):
            assert (
                "default-src 'self'" in page.goto(web.url + url).headers["content-security-policy"]
            )
            assert page.locator("#hit").count() == 0, url
    expect(page.get_by_role("heading", name="curation")).to_be_visible()

    for queue in ("disputed", "flagged"):
        page.goto(f"{web.url}/projects/zoo/review/?queue={queue}")
        expect(page.locator("#question")).to_contain_text(MARKUP)
    expect(page.locator("#guidelines")).to_have_text(MARKUP)
    annotator = open_page(f"{web.url}/projects/zoo/", User.objects.get(username="person0"))
    start(annotator).get_by_role("link", name="Feedback").click()
    expect(annotator.locator(".remark p").first).to_have_text(MARKUP)
    stranger = open_page(f"{web.url}/join/{parts['invitation']}/")
    expect(stranger.locator(".prose")).to_have_text(MARKUP)
    assert [each.locator("#hit").count() for each in (page, annotator, stranger)] == [0, 0, 0]
    assert complaints == []
