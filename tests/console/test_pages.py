import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tagloom.projects.models import Project, Role
from tests.support.data import image_id, photo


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
    [(owl, uses)] = listing.context["rows"]
    assert (project.tags.count(), uses) == (5, 0)
    assert "&lt;b&gt;owl" in listing.text
    assert "already has" in client.post(f"/admin/project/zoo/tags/{owl.pk}/", {"name": "Dog"}).text
    client.post(f"/admin/project/zoo/tags/{owl.pk}/", {"name": "owl", "description": "A bird"})
    assert project.tags.get(key="owl").description == "A bird"


def test_a_member_is_promoted_and_removed_and_their_work_stays(client, project, ann, manager):
    ann.submit(image_id(project, 0), "cat")
    url = f"/admin/project/zoo/people/{ann.user.memberships.get().pk}/"
    client.post(url, {"role": "reviewer"})
    assert ann.user.memberships.get().role == Role.REVIEWER
    client.post(url, {"role": "reviewer", "remove": ""})
    assert ann.call("post", "projects/zoo/next/").status_code == 404
    assert manager.tags(image_id(project, 0)) == ["cat"]


@pytest.mark.parametrize("path", ["../a.jpg", "/a.jpg", "a//b.jpg"])
def test_an_upload_needs_a_plain_relative_path(client, project, path):
    upload = {"file": SimpleUploadedFile("a.jpg", photo()), "path": path}
    assert client.post("/admin/project/zoo/import/pictures/", upload).status_code == 400
    assert project.images.count() == 8


def test_a_setting_that_does_not_exist_is_refused(manager):
    refusal = manager.call("patch", "projects/zoo/", {"name": "New", "treshold": 3})
    assert refusal.json() == {"detail": "treshold: This call has no such field."}
    assert Project.objects.get().name == "Zoo"
