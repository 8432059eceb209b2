from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from tagloom.annotations.models import Flag, Submission
from tagloom.suggestions import api
from tagloom.users.models import Receipt
from tests.support.data import COLOURS, Api, image_id, make_project, photo
from tests.support.training import run_jobs, train


def test_a_token_can_be_narrowed_expire_and_be_revoked(project, root):
    make_project("other", 0)
    reading, tagging = Api(root.user, scope="read"), Api(root.user, scope="annotate")
    assert reading.get("projects/zoo/members/")
    assert "only read" in reading.refusal("projects/zoo/next/")
    assert tagging.next(project)
    assert "may only tag" in tagging.refusal("projects/zoo/train/")

    here = Api(root.user, project="zoo")
    assert [each["slug"] for each in here.get("projects/")["results"]] == ["zoo"]
    assert here.call("get", "projects/other/").status_code == 404
    for path, body in [
        ("tokens/", {"name": "wider"}),
        ("users/", {}),
        ("projects/", {"name": "x"}),
    ]:
        assert here.call("post", path, body).status_code == 403

    assert "expired" in Api(root.user, expires_at=timezone.now() - timedelta(1)).refusal(
        "me/", "get"
    )
    root.call("delete", f"tokens/{here.token.pk}/")
    assert here.call("get", "me/").status_code == 401


def test_a_call_with_a_key_is_made_once_and_no_secret_is_stored(project, manager):
    def call(path, body, key):
        return manager.call("post", path, body, headers={"Idempotency-Key": key})

    flag = f"images/{image_id(project, 0)}/flag/"
    assert call(flag, {}, "a").status_code == 400
    assert [call(flag, {"comment": "Dark"}, "a").status_code for _ in range(2)] == [204, 204]
    assert call(flag, {"comment": "Other"}, "a").status_code == 409
    assert Flag.objects.count() == 1
    first, again = (call("projects/", {"name": "New"}, "b") for _ in range(2))
    assert (again.status_code, again.json()) == (201, first.json())
    secret = call("tokens/", {"name": "x"}, "c").json()["token"]
    assert call("tokens/", {"name": "x"}, "c").status_code == 409
    assert secret not in str(list(Receipt.objects.values()))


def test_a_key_tells_uploads_apart_by_their_content(project, manager):
    def upload(content):
        body = {"files": [SimpleUploadedFile("new.jpg", content)]}
        options = {"format": "multipart", "headers": {"Idempotency-Key": "a"}}
        return manager.call("post", "projects/zoo/imports/", body, **options).status_code

    first = photo()
    assert [upload(first), upload(first), upload(photo())] == [202, 202, 409]
    run_jobs()
    assert project.images.filter(path="new.jpg").exists()


def test_refusals_name_the_time_and_the_bin(project, manager):
    assert "has passed" in manager.refusal("tokens/", name="x", expires_at="2020-01-01T00:00Z")
    manager.call("delete", f"projects/{manager.post('projects/', name='Old')['slug']}/")
    assert "in the bin" in manager.refusal("projects/", name="Old", slug="old")


def test_many_submissions_are_stored_all_or_none(project, ann):
    rows = [{"image": image_id(project, number), "positive": ["cat"]} for number in range(3)]
    refusal = ann.refusal(
        "projects/zoo/submissions/", submissions=[*rows, {"image": 0, "positive": []}]
    )
    assert (refusal, Submission.objects.count()) == ("Image 0: It is not in the project.", 0)
    assert len(ann.post("projects/zoo/submissions/", submissions=rows)["results"]) == 3


@pytest.mark.parametrize(
    ("chosen", "numbers"),
    [
        ({"tag": ["cat", "dog"]}, [1]),
        ({"any_tag": ["dog", "sun"]}, [1, 2]),
        ({"not_tag": "cat", "state": "finished"}, [2]),
        ({"annotator": "bob"}, [2]),
        ({"tag": "cat", "min_confidence": 0.99}, [0]),
        ({"max_confidence": 0.9}, [1, 2]),
        ({"gallery": "nowhere"}, []),
    ],
)
def test_images_are_filtered(project, ann, bob, manager, chosen, numbers):
    ann.submit(image_id(project, 0), "cat")
    ann.submit(image_id(project, 1), "cat", "dog")
    bob.submit(image_id(project, 2), "sun")
    manager.post(f"images/{image_id(project, 0)}/decide/", positive=["cat"])
    assert manager.paths(**chosen) == [f"g/{number}.jpg" for number in numbers]


def test_a_picture_that_is_sent_gets_its_tags_and_is_not_kept(root, monkeypatch):
    labels = {f"g/{number}.jpg": [colour] for number, colour in enumerate(list(COLOURS) * 8)}
    project = make_project(images={p: photo(c) for p, [c] in labels.items()}, labels=labels)
    train(root, project)
    monkeypatch.setattr(api, "PATIENCE_S", 0)

    def send(content):
        body = {"file": SimpleUploadedFile("a.jpg", content), "n": 1}
        job = root.call("post", "projects/zoo/tag-picture/", body, format="multipart").json()
        run_jobs()
        return root.get(f"jobs/{job['id']}/")

    assert [each["tag"] for each in send(photo("blue"))["result"]] == ["blue"]
    assert "not a picture" in send(b"?")["error"]
    assert project.images.count() == 24


def test_an_upload_is_previewed_and_then_made(project, manager):
    files = {
        "files": [SimpleUploadedFile("new.jpg", photo())],
        "labels": [SimpleUploadedFile("l.csv", b"file,tags\nnew.jpg,owl\nlost.jpg,cat\n")],
    }
    started = manager.call(
        "post", "projects/zoo/imports/", files | {"preview": True}, format="multipart"
    )
    path = f"projects/zoo/imports/{started.json()['id']}/"
    run_jobs()
    preview = manager.get(path)["report"]
    assert (preview["summary"], project.images.count()) == ("Images: 1 added, 1 labelled.", 8)
    manager.post(f"{path}start/", for_real=True)
    run_jobs()
    assert manager.get(path)["report"] == preview
    assert manager.paths(tag="owl") == ["new.jpg"]


def test_a_job_is_cancelled_and_retried(project, manager):
    job = manager.post("projects/zoo/train/")["id"]
    assert manager.post(f"jobs/{job}/cancel/")["error"] == "It was cancelled."
    manager.post(f"jobs/{job}/retry/")
    run_jobs()
    assert manager.get(f"jobs/{job}/")["state"] == "done"
    assert "Retried the job" in manager.get("projects/zoo/log/")["results"][-1]["text"]


def test_options_is_refused_like_any_other_wrong_method(project, manager):
    reply = manager.client.options("/api/v1/projects/zoo/webhooks/")
    assert (reply.status_code, list(reply.json())) == (405, ["detail"])
