"""The workspace, as a person uses it."""

from playwright.sync_api import expect


def on_image(page, path):
    expect(page.locator("#path")).to_have_text(path)
    expect(page.locator("#workspace")).to_have_attribute("data-state", "ready")


def type_tag(page, text):
    page.keyboard.press("/")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def has_tags(page, names, answer="yes"):
    expect(page.locator(f"#{answer} .name")).to_have_text(names)


def is_saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def submit(page):
    path = page.locator("#path").inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("#path")).not_to_have_text(path)
    is_saved(page)


def board(page):
    return page.locator("#suggestions li").evaluate_all("cells => cells.map(c => c.dataset.tag)")
