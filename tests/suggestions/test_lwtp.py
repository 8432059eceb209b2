import base64

import pytest

from tagloom.annotations.models import Answer
from tagloom.curation.changes import make, plan
from tagloom.projects.members import remove_member, set_role
from tagloom.projects.models import Project, Role
from tagloom.suggestions import similar
from tagloom.suggestions.extractors import REGIONS
from tagloom.suggestions.features import read_features
from tagloom.suggestions.models import Feature, LwtpSettings
from tagloom.suggestions.similar import similar_images
from tagloom.users.services import create_token
from tests.support.data import image_id, make_project, photo
from tests.support.training import run_jobs, train

COLOURS = ["red", "blue"]


def two_colours(slug, tags_of, count=22, **fields):
    """The last two images are open."""
    files = {f"g/{n}.jpg": photo(COLOURS[n % 2]) for n in range(count)}
    labels = {f"g/{n}.jpg": tags_of(n) for n in range(count - 2)}
    return make_project(slug, files, ["apple", "sea", "tomato"], labels, **fields)


@pytest.fixture
def project(db):
    """Nobody here has thought of tagging the red ones “tomato”."""
    return two_colours("zoo", lambda n: [["apple"], ["sea"]][n % 2], preannotation_method="lwtp")


@pytest.fixture
def library(root):
    library = two_colours("library", lambda n: [["tomato", "secret"], ["sea"]][n % 2])
    train(root, library)
    return library


def guesses(api, project, number):
    found = api.get(f"images/{image_id(project, number)}/preannotations/")["results"]
    return {each["tag"]: each["probability"] for each in found}


def change(api, **changes):
    return api.call("patch", "projects/zoo/lwtp/", changes)


def test_each_step_can_be_switched_off_and_the_background_follows(project, manager):
    run_jobs()
    for step in ("preprocessing", "metric_learning", "tag_distance", "local_weights"):
        assert change(manager, **{step: False}).json()[step] is False
        run_jobs()
        assert f"{step}=False" in project.models.filter(method="lwtp").last().inputs
        assert next(iter(guesses(manager, project, 20))) == "apple"


def test_classic_features_need_no_image_model(root, settings):
    settings.ENCODER_FOLDER = "/nowhere"
    project = two_colours("zoo", lambda n: [["apple"], ["sea"]][n % 2], feature_set="classic")
    assert train(root, project)["state"] == "done"
    assert set(Feature.objects.values_list("extractor", flat=True)) == {"classic-1", "regions-1"}
    for method in ("lwtp", "fused"):
        found = root.get(f"images/{image_id(project, 21)}/preannotations/", method=method)
        assert found["results"][0]["tag"] == "sea"


def test_a_reference_project_lends_hints_but_no_answers_or_tags(project, library, manager):
    train(manager, project)
    assert "tomato" not in guesses(manager, project, 20)
    assert change(manager, reference_project="library").status_code == 400
    set_role(library, manager.user, Role.REVIEWER)
    assert change(manager, reference_project="library").status_code == 200
    run_jobs()
    red, blue = guesses(manager, project, 20), guesses(manager, project, 21)
    assert red["tomato"] > blue.get("tomato", 0)
    assert not Answer.objects.filter(image__project=project, tag__name="tomato").exists()
    assert project.tags.count() == 3

    remove_member(library, manager.user)
    manager.submit(image_id(project, 20), "apple")
    assert "may no longer read it" in train(manager, project)["error"]
    Project.objects.filter(pk=library.pk).update(deleted_at=library.created_at)
    assert "is in the bin" in train(manager, project)["error"]


def test_what_becomes_gold_leaves_every_model(project, manager):
    train(manager, project)
    before = set(project.models.values_list("pk", flat=True))
    manager.change("make_gold", filter={"tag": ["apple"]})
    train(manager, project)
    renewed = project.models.exclude(pk__in=before).values_list("method", flat=True)
    assert set(renewed) == set(project.models.values_list("method", flat=True))


def test_another_server_lends_hints_where_the_operator_allows_its_address(
    project, library, manager, root, web, settings
):
    url = f"{web.url}/api/v1/projects/library/"
    assert (
        "reference_token" not in change(manager, reference_url=url, reference_token="wrong").json()
    )
    assert "is a private address" in train(manager, project)["error"]
    settings.ALLOW_PRIVATE_ADDRESSES = True
    assert "answered 401" in train(manager, project)["error"]
    change(manager, reference_token=create_token(root.user, "reference").secret)
    assert train(manager, project)["state"] == "done"
    assert guesses(manager, project, 20)["tomato"] > guesses(manager, project, 21).get("tomato", 0)


def test_a_stored_token_does_not_follow_a_new_address(project, manager):
    change(manager, reference_url="https://one.example/", reference_token="secret")
    assert change(manager, neighbours=50).status_code == 200
    assert (
        "needs the token" in change(manager, reference_url="https://two.example/").json()["detail"]
    )
    assert LwtpSettings.objects.values_list("reference_url", "neighbours").get() == (
        "https://one.example/",
        50,
    )


@pytest.mark.parametrize("vectors", [[], "AAAA", [1], ["!"], [base64.b64encode(bytes(6)).decode()]])
def test_the_similar_image_call_refuses_what_are_not_its_vectors(root, vectors):
    project = make_project(images=1, labels={"g/0.jpg": ["cat"]})
    run_jobs()
    project.refresh_from_db()
    reply = root.call(
        "post", "projects/zoo/similar/", {"extractor": project.extractor, "vectors": vectors}
    )
    assert reply.status_code == 400
    assert "ectors" in reply.json()["detail"]


def test_a_manager_sees_the_neighbours_and_regions_behind_a_proposal(project, manager, client):
    train(manager, project)
    client.force_login(manager.user)
    for method in ("fused", "tagprop", "lwtp"):
        page = client.get(f"/admin/project/zoo/images/{image_id(project, 20)}/", {"method": method})
        explanation, carriers = page.context["explanations"][0]
        assert explanation.guess.tag == "apple"
        assert {manager.tags(carrier.image.pk)[0] for carrier, _ in carriers} == {"apple"}
        assert ("data:image/png" in page.text) == (method == "lwtp")


def test_the_settings_page_offers_only_projects_that_the_manager_may_read(
    project, library, manager, client
):
    client.force_login(manager.user)
    assert "Library" not in client.get("/admin/project/zoo/models/lwtp/").text
    client.post(
        "/admin/project/zoo/models/lwtp/",
        {"neighbours": 30, "cosegmented": 2, "preprocessing": "on"},
    )
    assert LwtpSettings.objects.values_list("neighbours", "local_weights").get() == (30, False)


def test_a_proposal_is_still_explained_when_the_partners_of_a_region_are_gone(
    project, manager, client
):
    train(manager, project)
    client.force_login(manager.user)
    url = f"/admin/project/zoo/images/{image_id(project, 20)}/?method=lwtp"

    def first_carrier():
        return client.get(url).context["explanations"][0][1][0][0]

    before = first_carrier()
    others = project.images.filter(finished=True).exclude(pk=before.image.pk)
    ids = list(others.values_list("pk", flat=True))
    client.post("/admin/project/zoo/change/", query_params={"action": "delete", "id": ids})
    assert (first_carrier().region.mask == before.region.mask).all()
    Feature.objects.filter(extractor=REGIONS).exclude(picture=before.image.picture_id).delete()
    assert first_carrier().region is None


def test_the_similar_images_follow_a_reopening(library, root):
    library.refresh_from_db()
    vectors = read_features(library.images.all(), library.extractor)[1][:1]

    def found():
        return {each["id"] for each in similar_images(library, library.extractor, vectors, 50)[0]}

    reopened = image_id(library, 0)
    assert reopened in found()
    make(plan(library, root.user, "reopen", chosen={"id": [reopened]}))
    assert reopened not in found()


@pytest.mark.parametrize("action", ["make_gold", "reopen", "delete"])
def test_the_index_of_similar_images_outlasts_a_small_change_but_not_a_large_one(
    root, monkeypatch, action
):
    files = {f"g/{n}.jpg": photo("red" if n < 30 else "blue") for n in range(60)}
    project = make_project(images=files, labels={name: ["cat"] for name in files})
    run_jobs()
    project, reds = Project.objects.get(), [image_id(project, number) for number in range(30)]
    vectors = read_features(project.images.filter(pk=reds[0]), project.extractor)[1]

    def found():
        return {each["id"] for each in similar_images(project, project.extractor, vectors, 10)[0]}

    before = found()
    with monkeypatch.context() as patch:
        patch.setattr(similar, "read_features", lambda *_: pytest.fail("It was built again."))
        make(plan(project, root.user, "reopen", chosen={"id": reds[:1]}))
        assert found() == before - {reds[0]} != before
    make(plan(project, root.user, action, chosen={"id": reds}))
    assert len(found() - set(reds)) == 10
