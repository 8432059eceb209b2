"""What must be in sight, on small screens and large."""

from playwright.sync_api import expect

from tests.support.data import image_id
from tests.support.pages import on_image, start, type_tag

SPILLING = """() => [...document.querySelectorAll("html, .side, .bar, .words small")]
    .filter(each => each.scrollWidth > each.clientWidth)
    .map(each => each.outerHTML.slice(0, 60))"""


def test_reasons_are_whole_and_answers_are_in_sight_at_every_size(open_page, web, manager, project):
    manager.submit(image_id(project, 0), "sun")
    page = start(open_page(f"{web.url}/projects/zoo/", manager.user))
    on_image(page, "g/1.jpg")
    type_tag(page, "cat")
    page.locator("#suggestions small").first.evaluate(
        "reason => reason.textContent = 'on the previous image'"  # the longest without a name in it
    )
    for width, height in [(360, 640), (1280, 720), (1920, 1080)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        assert page.evaluate(SPILLING) == [], width
        for part in ("#yes li", "[data-action=submit]", "[data-action=help]"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
