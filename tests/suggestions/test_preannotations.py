import socket

import pytest
from django.core.exceptions import ValidationError

from tagloom.annotations.models import Answer
from tagloom.engine.siglip.encoder import Siglip
from tagloom.projects.models import PreannotationMethod, Project
from tagloom.projects.services import change_project
from tagloom.suggestions import encoder
from tests.support.data import COLOURS, image_id, import_files, make_project, photo
from tests.support.processes import environment, tagloom
from tests.support.training import run_jobs, train

NAMES = list(COLOURS)


def colourful(slug="zoo"):
    """Red, green and blue by turns. The last three are open."""
    files = {f"g/{n}.jpg": photo(NAMES[n % 3]) for n in range(33)}
    return make_project(
        slug, files, NAMES, {f"g/{n}.jpg": [NAMES[n % 3]] for n in range(30)}
    ), files


def guesses(api, image, **query):
    return api.get(f"images/{image}/preannotations/", **query)["results"]


@pytest.mark.parametrize("method", sorted({*PreannotationMethod.values} - {"uploaded"}))
def test_an_open_image_gets_the_tags_of_those_that_look_like_it(root, method):
    project, _ = colourful()
    assert train(root, project)["state"] == "done"
    for number in range(30, 33):
        [best] = guesses(root, image_id(project, number), n=1, method=method)
        assert best["tag"] == NAMES[number % 3]
        assert 0.5 < best["probability"] <= 1
        assert root.tags(image_id(project, number)) == []
    assert Answer.objects.count() == 30


def test_new_images_are_pre_annotated_without_anyone_asking(root):
    project, _ = colourful()
    run_jobs()
    import_files(project, {"g/99.jpg": photo("blue")})
    run_jobs()
    assert guesses(root, image_id(project, 99))[0]["tag"] == "blue"


def test_a_refused_tag_is_not_offered_again(root):
    project, _ = colourful()
    run_jobs()
    root.submit(image_id(project, 30), negative=["red"])
    assert "red" not in [each["tag"] for each in guesses(root, image_id(project, 30))]


def test_a_picture_is_encoded_once_for_the_whole_installation(root, monkeypatch):
    calls, encode = [], Siglip.encode_picture
    monkeypatch.setattr(Siglip, "encode_picture", lambda *given: calls.append(1) or encode(*given))
    monkeypatch.setattr("tagloom.suggestions.encoder._load", encoder._load.__wrapped__)
    project, files = colourful()
    copy = make_project("copy", files)
    assert train(root, project)["state"] == train(root, copy)["state"] == "done"
    assert len(calls) == len(files)


@pytest.mark.parametrize(
    ("images", "tags", "labels"),
    [(0, [], {}), (3, [], {}), (3, ["cat"], {}), (1, [], {"g/0.jpg": ["cat"]})],
)
def test_training_succeeds_with_next_to_nothing(root, images, tags, labels):
    project = make_project(images=images, tags=tags, labels=labels)
    assert train(root, project)["state"] == "done"
    for image in project.images.all():
        for method in PreannotationMethod.values:
            assert all(
                0 <= each["probability"] <= 1 for each in guesses(root, image.pk, method=method)
            )


def test_a_failed_download_is_explained_and_a_local_folder_mends_it(
    root, client, tmp_path, tiny_siglip
):
    project, _ = colourful()
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{nobody_listens.getsockname()[1]}"
        offline = environment(
            TAGLOOM_ENCODER_FOLDER="", HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path)
        )
        failed = tagloom("train", "zoo", env=offline)
    assert failed.returncode == 1
    assert "could not be downloaded" in failed.stderr
    assert root.suggest(image_id(project, 30), "rbm")[0]["source"] == "rbm"

    client.force_login(root.user)
    page = client.get("/admin/project/zoo/").text
    assert "could not be downloaded" in page
    assert "Retry" in page
    form = client.get("/admin/project/zoo/models/").context["form"].initial
    refused = client.post("/admin/project/zoo/models/", form | {"encoder_folder": tmp_path})
    assert "is not a folder on the server with these files" in refused.text
    client.post("/admin/project/zoo/models/", form | {"encoder_folder": tiny_siglip})
    assert tagloom("train", "zoo", env=offline).returncode == 0
    assert guesses(root, image_id(project, 30))[0]["tag"] == "red"
    assert "could not be downloaded" not in client.get("/admin/project/zoo/").text


def test_only_an_administrator_names_a_folder_on_the_server(manager, client, tiny_siglip):
    client.force_login(manager.user)
    form = client.get("/admin/project/zoo/models/").context["form"].initial
    client.post("/admin/project/zoo/models/", form | {"encoder_folder": tiny_siglip})
    project = Project.objects.get()
    assert project.encoder_folder == ""
    with pytest.raises(ValidationError, match="Only an administrator"):
        change_project(project, manager.user, encoder_folder=str(tiny_siglip))
