from playwright.sync_api import expect

from tests.support.data import image_id
from tests.support.pages import start


def test_undo_brings_the_comment_back(open_page, web, project, ann, bob, manager):
    manager.patch("projects/zoo/", overlap=2)
    for number in range(2):
        ann.submit(image_id(project, number), "cat", shown=["cat"])
        bob.submit(image_id(project, number), negative=["cat"], shown=["cat"])
    page = start(open_page(f"{web.url}/projects/zoo/review/", manager.user))
    picture, comment = page.locator("#picture img"), page.locator("#comment")
    expect(picture).to_have_attribute("alt", "g/0.jpg")
    page.keyboard.press("KeyC")
    page.keyboard.type("Behind the tree\n")
    for key, path, text in [("KeyN", "g/1.jpg", ""), ("KeyU", "g/0.jpg", "Behind the tree")]:
        page.wait_for_timeout(250)  # an earlier key is taken for a slip
        page.keyboard.press(key)
        expect(picture).to_have_attribute("alt", path)
        expect(comment).to_have_value(text)
