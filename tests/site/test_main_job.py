"""From an empty installation to the export, with the real server, worker and browser."""

import csv
import re

from playwright.sync_api import expect

from tests.support.data import PASSWORD, photo, write_files
from tests.support.pages import has_tags, is_saved, on_image, start, submit, type_tag
from tests.support.processes import Server

# The worker yields to everything else and rests between trainings, so a busy machine slows it.
PATIENCE_MS = 240_000


def sign_up(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create").click()


def test_two_people_tag_while_the_models_learn(open_page, tmp_path):
    colours = {"a": "red", "b": "green", "known": "green", "other": "blue"}
    files = {f"{name}/{n}.jpg": photo(colours[name]) for name in colours for n in range(8)}
    folder = write_files(tmp_path / "photos", files | {"a/broken.jpg": b"not a picture"})
    rows = [
        f"{name}/{n}.jpg,{tags}"
        for n in range(8)
        for name, tags in [("known", "leaf|plant"), ("other", "sky")]
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["file,tags", *rows]))

    with Server(tmp_path / "log") as server:
        manager = open_page(re.search(r"http://\S+/setup/\S+", server.log.read_text())[0])
        sign_up(manager, "manager")
        manager.get_by_role("link", name="New project").click()
        manager.get_by_role("textbox", name="Name").fill("Garden")
        manager.get_by_role("button", name="Create project").click()
        manager.locator("[name=folder]").set_input_files(folder)
        manager.locator("[name=labels]").set_input_files(tmp_path / "labels.csv")
        manager.get_by_role("button", name="Import", exact=True).click()
        expect(manager.locator("#summary")).to_have_text("Images: 32 added, 16 labelled.")
        expect(manager.locator("#problems")).to_contain_text("a/broken.jpg")
        manager.get_by_role("link", name="Invite people").click()
        manager.get_by_role("button", name="Create a link").click()
        link = manager.locator("#invitation").inner_text()
        manager.get_by_role("link", name="Models").click()
        manager.get_by_label("Suggestion method").select_option("paper")
        manager.get_by_role("button", name="Save").click()

        ann, bob = open_page(link), open_page(link)
        for page, name, path in [(ann, "ann", "a/0.jpg"), (bob, "bob", "b/0.jpg")]:
            sign_up(page, name)
            on_image(start(page), path)
        bob.evaluate("window.neverReloaded = true")

        offered = bob.locator('.cells [data-tag="poppy"][data-source="rbm"]')
        for _ in range(5):
            expect(offered).to_have_count(0)
            type_tag(ann, "poppy")
            submit(ann)
        expect(offered).to_be_visible(timeout=PATIENCE_MS)
        assert bob.evaluate("window.neverReloaded")
        offered.get_by_label("No: poppy").click()

        bob.get_by_label("Accept: leaf").click(timeout=PATIENCE_MS)
        has_tags(bob, ["leaf"])
        bob.get_by_role("button", name="Accept all").click()
        is_saved(bob)
        submit(bob)

        manager.get_by_role("link", name="Export…").click()
        manager.get_by_role("button", name="Export").click()
        with manager.expect_download() as download:
            manager.get_by_role("link", name="Download", exact=True).click()
        with download.value.path().open(newline="") as file:
            exported = {row["file"]: row for row in csv.DictReader(file)}

    assert [exported[f"a/{n}.jpg"]["tags"] for n in range(6)] == ["poppy"] * 5 + [""]
    assert (exported["b/0.jpg"]["tags"], exported["b/0.jpg"]["negative_tags"]) == (
        "leaf|plant",
        "poppy",
    )
    assert (exported["b/1.jpg"]["tags"], exported["b/1.jpg"]["state"]) == ("", "open")
    assert "Traceback" not in server.log.read_text()
