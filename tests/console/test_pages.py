import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from tagloom.jobs.models import State
from tagloom.jobs.services import enqueue
from tagloom.projects.models import Project, Role
from tagloom.suggestions.training import embed_tags
from tests.support.data import image_id, import_files, photo
from tests.support.training import run_jobs


@pytest.fixture
def client(client, manager):
    client.force_login(manager.user)
    return client


def test_a_manager_creates_a_project_and_manages_it(client, manager):
    assert (
        client.post("/admin/projects/new/", {"name": "Zoo"})["Location"]
        == "/admin/project/zoo-2/import/"
    )
    client.post("/admin/projects/new/", {"name": "写真", "starter_tags": "on"})
    projects = Project.objects.filter(
        memberships__user=manager.user, memberships__role=Role.MANAGER
    )
    assert {each.slug: each.tags.count() > 300 for each in projects} == {
        "zoo": False,
        "zoo-2": False,
        "project": True,
    }


def test_an_annotator_cannot_create_projects(client, ann):
    client.force_login(ann.user)
    assert client.post("/admin/projects/new/", {"name": "Mine"}, follow=True).status_code == 403
    assert Project.objects.count() == 1


def test_tags_are_added_found_and_renamed(client, project):
    client.post("/admin/project/zoo/tags/", {"names": "CAT\n\n<b>owl</b>\n"})
    listing = client.get("/admin/project/zoo/tags/?q=OW")
    [(owl, uses, _)] = listing.context["rows"]
    assert (project.tags.count(), uses) == (5, 0)
    assert "&lt;b&gt;owl" in listing.text
    assert "already has" in client.post(f"/admin/project/zoo/tags/{owl.pk}/", {"name": "Dog"}).text
    client.post(f"/admin/project/zoo/tags/{owl.pk}/", {"name": "owl", "description": "A bird"})
    assert project.tags.get(key="owl").description == "A bird"


def test_a_member_is_promoted_and_removed_and_their_work_stays(client, project, ann, manager):
    ann.submit(image_id(project, 0), "cat")
    url = f"/admin/project/zoo/people/{ann.user.pk}/change/"
    client.post(url, {"role": "reviewer"})
    assert ann.user.memberships.get().role == Role.REVIEWER
    client.post(url, {"role": "reviewer", "remove": ""})
    assert ann.call("post", "projects/zoo/next/").status_code == 404
    assert manager.tags(image_id(project, 0)) == ["cat"]


@pytest.mark.parametrize("path", ["../a.jpg", "/a.jpg", "a//b.jpg"])
def test_an_upload_needs_a_plain_relative_path(client, project, path):
    upload = {"files": SimpleUploadedFile("a.jpg", photo()), "paths": path}
    started = client.post("/api/v1/projects/zoo/imports/", upload).json()
    run_jobs()
    report = client.get(f"/api/v1/projects/zoo/imports/{started['id']}/").json()["report"]
    assert report["problems"] == [f"{path}: left out, because its path leads out of its folder."]
    assert project.images.count() == 8


def test_a_setting_that_does_not_exist_is_refused(manager):
    refusal = manager.call("patch", "projects/zoo/", {"name": "New", "treshold": 3})
    assert refusal.json() == {"detail": "treshold: This call has no such field."}
    assert Project.objects.get().name == "Zoo"


def test_a_bulk_change_shows_its_reach_first_and_can_be_undone(client, project, ann, manager):
    for number, tags in enumerate([["cat"], ["cat", "dog"], ["dog"]]):
        ann.submit(image_id(project, number), *tags)
    grid = client.get("/admin/project/zoo/images/", {"tag": "CAT", "not_tag": "sun, dog"})
    assert [image.path for image, _ in grid.context["tiles"]] == ["g/0.jpg"]
    assert "is not a tag" in client.get("/admin/project/zoo/images/?not_tag=dgo").text

    url = "/admin/project/zoo/change/?action=add_tag&name=dog&tag=cat&whole"
    assert "This changes 1 image<" in client.get(url).text
    assert manager.paths(tag="dog") == ["g/1.jpg", "g/2.jpg"]
    [change] = client.post(url, follow=True).context["changes"]
    assert manager.paths(tag="dog") == ["g/0.jpg", "g/1.jpg", "g/2.jpg"]
    client.post(f"/admin/project/zoo/changes/{change.pk}/undo/")
    assert manager.paths(tag="dog") == ["g/1.jpg", "g/2.jpg"]


def test_a_decision_can_be_withdrawn_after_its_tag_is_merged(client, project, manager):
    image = image_id(project, 0)
    url = f"/admin/project/zoo/images/{image}/"
    client.post(f"{url}decide/", {"tag": "sunset", "value": "yes"})
    client.post("/admin/project/zoo/change/?action=merge&name=sunset&into=sun")
    assert [(name, decided) for name, _, decided in client.get(url).context["results"]] == [
        ("sun", True)
    ]
    client.post(f"{url}decide/", {"tag": "sun", "value": "withdraw"})
    assert manager.tags(image) == []


def test_an_action_with_nothing_selected_touches_nothing(client, project):
    assert "Select some images" in client.post("/admin/project/zoo/change/?action=delete").text
    assert project.images.count() == 8


def test_the_dashboard_adds_up_the_work(client, project, ann):
    shown = [{"tag": "cat", "source": "picture"}, {"tag": "dog", "source": "picture"}]
    for number in range(2):
        ann.submit(
            image_id(project, number), "cat", "sun", negative=["dog"], shown=shown, active_ms=6000
        )
    page = client.get("/admin/project/zoo/").context
    assert page["progress"] == {"total": 8, "finished": 2}
    assert (page["per_hour"], page["suggested"]) == ({"yes": 1200, "no": 600}, 0.5)
    assert [(bar.label, bar.text) for bar in page["sources"]] == [("Looks like it", "50% of 4")]
    assert [(person["username"], pace) for _, person, pace in page["busiest"]] == [("ann", 600)]
    assert page["summary"].figures["near_threshold"] == [["cat", 2], ["sun", 2]]


def test_a_phrase_and_an_image_both_find_images(client, project):
    import_files(project, {"g/8.jpg": photo("blue"), "g/9.jpg": photo("blue")})
    run_jobs()
    similar = client.get(f"/admin/project/zoo/images/?like={image_id(project, 8)}", follow=True)
    assert {image.path for image, _ in similar.context["tiles"][:2]} == {"g/8.jpg", "g/9.jpg"}
    waiting = client.get("/admin/project/zoo/images/?q=sky", follow=True)
    assert "data-busy" in waiting.text
    run_jobs()
    assert len(client.get(waiting.redirect_chain[-1][0]).context["tiles"]) == 10


@pytest.mark.parametrize(("public", "warned"), [("", True), ("https://example.org", False)])
def test_an_invitation_says_when_only_this_computer_can_open_it(client, settings, public, warned):
    settings.PUBLIC_URL = public
    form = {"role": "annotator", "days": 1}
    page = client.post("/admin/project/zoo/people/invite/", form, headers={"Host": "localhost"})
    assert page.context["link"].startswith(f"{public or 'http://localhost'}/join/")
    assert ("works only on the computer" in page.text) == warned


def test_a_failure_of_the_models_heads_the_dashboard_until_it_is_mended(client, project):
    def top():
        return client.get("/admin/project/zoo/").text.partition("Images finished")[0]

    job = enqueue(embed_tags, project.pk)
    failure = {"state": State.FAILED, "error": "The hub is away.", "ended_at": timezone.now()}
    project.jobs.filter(pk=job.pk).update(**failure)
    assert "The hub is away." in top()
    client.post(f"/admin/project/zoo/jobs/{job.pk}/", {"retry": ""})
    run_jobs()
    assert "The hub is away." not in top()


def test_a_mistake_among_the_folded_options_unfolds_them(client):
    url, form = "/admin/project/zoo/export/", {"format": "csv", "keep_together": "galleries"}
    assert "<details>" in client.get(url).text
    assert "<details open>" in client.post(url, form | {"split": "half"}).text


def test_the_grid_links_to_each_image_and_offers_names_as_text(client, project):
    client.post("/admin/project/zoo/tags/", {"names": '"><b>owl'})
    grid = client.get("/admin/project/zoo/images/").text
    assert f'href="{reverse("admin:image", args=["zoo", image_id(project, 0)])}"' in grid
    assert '<option value="&quot;&gt;&lt;b&gt;owl"><option value="cat">' in grid


def test_of_near_duplicates_all_but_the_first_are_selected(client, project):
    same = photo("green")
    import_files(project, {"h/a.jpg": same, "h/b.jpg": same})
    client.get("/admin/project/zoo/images/duplicates/")
    run_jobs()
    page = client.get("/admin/project/zoo/images/duplicates/")
    groups = page.context["groups"]
    assert groups
    others = [image.path for group in groups for image, _ in group[1:]]
    assert re.findall(r'aria-label="Select ([^"]*)" checked', page.text) == others


def test_of_near_duplicates_gold_and_tags_are_kept(client, project, manager):
    names = ["bare", "alike", "differing", "gold", "also-gold"]
    import_files(project, dict.fromkeys([f"h/{name}.jpg" for name in names], photo("green")))
    ids = [project.images.get(path=f"h/{name}.jpg").pk for name in names]
    for image, tag in zip(ids[1:], ["cat", "dog", "cat", "cat"], strict=True):
        manager.submit(image, tag)
    manager.change("make_gold", filter={"id": ids[3:]})
    client.get("/admin/project/zoo/images/duplicates/")
    run_jobs()
    page = client.get("/admin/project/zoo/images/duplicates/").text
    assert re.findall(r'aria-label="Select h/([^"]*).jpg" checked', page) == ["alike", "bare"]


def test_the_dashboard_tells_of_sweeps(client, project, manager):
    manager.post("projects/zoo/sweep/confirm/", tag="cat", yes=[image_id(project, 0)], no=[])
    page = client.get("/admin/project/zoo/").text
    assert "Nobody has" not in page
    assert "The pictures are in" not in page
    assert "1 page swept" in page
    assert f"/people/{manager.user.pk}/" in page
