"""The workspace, as a person uses it."""

from playwright.sync_api import expect


def start(page):
    """Close the lesson of a first visit."""
    expect(page.locator("#help")).to_be_visible()
    page.get_by_role("button", name="Start tagging").click()
    return page


def settle(page):
    """Wait, as a person's eye would, until the board takes keys."""
    expect(page.locator(".cells [aria-disabled=true]")).to_have_count(0)


def press(page, *keys):
    for key in keys:
        settle(page)
        page.keyboard.press(key)


def on_image(page, path):
    expect(page.locator("#path")).to_have_text(path)
    expect(page.locator("#desk")).to_have_attribute("data-state", "ready")
    settle(page)


def type_tag(page, text):
    page.keyboard.press("/")
    page.keyboard.type(text)
    expect(page.get_by_role("option").first).to_contain_text(text)
    page.keyboard.press("Enter")
    page.wait_for_timeout(200)  # an Enter right after this one is taken for a slip


def has_tags(page, names, answer="yes"):
    expect(page.locator(f"#{answer} .name")).to_have_text(names)


def has_preloaded(page):
    page.wait_for_function(
        "() => performance.getEntriesByType('resource')"
        ".filter(e => /display/.test(e.name) && e.responseEnd).length >= 3"
    )


def is_saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def submit(page):
    path = page.locator("#path").inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("#path")).not_to_have_text(path)
    is_saved(page)


def board(page):
    return page.locator("#suggestions li").evaluate_all("cells => cells.map(c => c.dataset.tag)")
