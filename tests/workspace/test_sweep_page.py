from playwright.sync_api import expect

from tests.support.data import make_member, make_project, photo
from tests.support.pages import is_saved, start, type_tag
from tests.support.training import run_jobs


def test_a_page_is_marked_confirmed_and_mended_by_keyboard(open_page, web, root):
    project = make_project(
        images={f"g/{n}.jpg": photo("blue" if n % 2 else "red") for n in range(30)}
    )
    run_jobs()
    page = start(open_page(f"{web.url}/projects/zoo/sweep/", make_member(project, "ann")))
    expect(page.locator("#choices button")).to_have_count(project.tags.count())
    page.get_by_role("combobox", name="Find a tag").blur()
    type_tag(page, "dog")
    tiles = page.locator("#page img")

    def confirm(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        page.wait_for_timeout(550)  # an earlier Enter is taken for a slip
        page.keyboard.press("Enter")
        expect(tiles).to_have_count(then)
        is_saved(page)
        return sorted(row["path"] for row in root.get("projects/zoo/images/", tag="dog")["results"])

    expect(tiles).to_have_count(24)
    paths = tiles.evaluate_all("images => images.map(image => image.alt)")
    assert confirm("KeyN", "Space", "ArrowDown", "Space", then=6) == sorted([paths[0], paths[6]])
    page.keyboard.press("KeyU")
    expect(tiles).to_have_count(24)
    assert confirm("Space", then=6) == [paths[6]]
    confirm("KeyN", then=0)
    expect(page.locator("#exhausted")).to_be_visible()
    page.goto(f"{web.url}/projects/zoo/sweep/?tag=unicorn")
    expect(page.locator("#notice")).to_contain_text("unicorn")
    expect(page.locator("#question")).to_have_text("Choose a tag to sweep")
    page.get_by_role("button", name="cat").click()
    expect(tiles).to_have_count(24)
