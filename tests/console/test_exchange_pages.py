import pytest
from playwright.sync_api import expect

from tagloom.console.models import Summary
from tests.support.data import image_id, photo
from tests.support.training import run_jobs


@pytest.fixture
def client(client, manager):
    client.force_login(manager.user)
    return client


def test_the_list_of_exports_says_what_each_holds(client, manager):
    narrowed = {"any_tag": ["cat", "dog"], "state": "open", "min_confidence": 0.5, "id": [1]}
    for options in (
        {},
        {"answers": True, "images": True},
        {"filter": narrowed},
        {"machine_above": 0.9, "split": [80, 20]},
        {"format": "archive"},
    ):
        manager.post("projects/zoo/exports/", **options)
    rows = client.get("/admin/project/zoo/export/").context["rows"]
    assert [contents for _, contents in reversed(rows)] == [
        "Results",
        "Each person's answers; with the pictures",
        "Results; any of “cat”, “dog”; chosen images: 1; confidence from 50%; state “open”",
        "Results; with guesses from 90%; split 80/0/20",
        "The whole project, for another Tagloom",
    ]


@pytest.mark.parametrize("name", ["tag", "gallery", "annotator"])
def test_the_export_page_names_a_slip_in_its_filter(client, project, name):
    form = {"format": "csv", "keep_together": "galleries"}
    assert "“nope” is not a" in client.post(f"/admin/project/zoo/export/?{name}=nope", form).text
    assert not project.exports.exists()


def test_the_share_of_suggested_yeses_tells_nothing_yet_from_none(client, project, ann):
    assert "the others were searched for" not in client.get("/admin/project/zoo/").text
    ann.submit(image_id(project, 0), "sun", shown=[{"tag": "cat", "source": "picture"}])
    Summary.objects.all().delete()
    assert "<strong>0%" in client.get("/admin/project/zoo/").text


def test_the_import_page_follows_a_running_import_also_after_a_reload(manager, web, open_page):
    page = open_page(f"{web.url}/admin/project/zoo/import/", manager.user)
    file = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo()}
    page.locator("[name=files]").set_input_files(file)
    button = page.locator("#import button.primary")
    button.click()
    for _ in range(2):
        expect(page.locator("#step")).to_have_text("Waiting for a worker")
        expect(button).to_be_disabled()
        expect(page.locator("#chosen")).not_to_contain_text("Now choose")
        page.reload()
    expect(button).to_be_disabled()
    run_jobs()
    expect(page.locator("#summary")).to_have_text("Images: 1 added.")
    expect(button).to_be_enabled()
