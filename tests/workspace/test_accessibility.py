import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tagloom.projects.models import Project
from tests.support.data import image_id
from tests.support.pages import on_image, press, start, submit, type_tag

RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]}


def check(page):
    results = Axe().run(page, options=RULES)
    assert not results.violations_count, results.generate_report()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_on_any_page_or_dialog_of_an_annotator(
    open_page, web, ann, bob, project, scheme, width
):
    Project.objects.update(guidelines="Tag what you see.")
    bob.submit(image_id(project, 3), "sun")
    options = {"color_scheme": scheme, "viewport": {"width": width, "height": 760}}
    page = open_page(f"{web.url}/projects/zoo/", ann.user, **options)
    expect(page.locator("#help")).to_be_visible()
    check(page)
    on_image(start(page), "g/0.jpg")
    submit(page)
    type_tag(page, "cat")
    press(page, "Shift+KeyW")
    check(page)
    for key, content in [
        ("KeyI", "#guide img"),
        ("KeyH", "#history img"),
        ("KeyO", "#range img"),
        ("KeyM", "#flag"),
    ]:
        press(page, key)
        expect(page.locator(content).first).to_be_visible()
        check(page)
        press(page, "Escape")
    page.goto(f"{web.url}/projects/zoo/sweep/?tag=sun")
    start(page).locator("#page button").first.click()
    check(page)
    for path in ("/", "/account/", "/sign-in/", "/forgot/", "/projects/zoo/feedback/"):
        page.goto(web.url + path)
        check(page)
