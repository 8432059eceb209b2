from datetime import timedelta

import pytest
from django.utils import timezone

from tagloom.annotations.models import Answer, Standing, Submission
from tagloom.dispatch.models import Lease
from tagloom.projects.models import Project
from tagloom.quality.standing import set_standing
from tests.support.data import image_id, import_files


def test_the_results_are_exactly_the_answers_as_soon_as_they_are_acknowledged(
    project, ann, manager
):
    image = ann.next(project)
    ann.submit(image, "sun", "cat", negative=["dog"])
    shown = manager.get(f"images/{image}/")
    assert (shown["tags"], shown["negative_tags"], shown["state"]) == (
        ["cat", "sun"],
        ["dog"],
        "finished",
    )


def test_a_submission_without_tags_finishes_the_image(project, ann):
    image = ann.next(project)
    ann.submit(image)
    assert ann.get(f"images/{image}/")["state"] == "finished"
    assert ann.next(project) != image


def test_a_second_submission_replaces_the_first_and_the_history_keeps_both(project, ann):
    image = ann.next(project)
    ann.submit(image, "cat", "dog", "sun")
    ann.submit(image, "cat", negative=["dog"])
    assert ann.tags(image) == ["cat"]
    assert Submission.objects.count() == 1
    history = Answer.objects.order_by("pk").values_list("tag__name", "value")
    assert list(history[3:]) == [("dog", False), ("sun", None)]


def test_the_history_says_which_answers_count(project, ann, manager):
    image = ann.next(project)
    ann.submit(image, "cat")
    ann.submit(image, "dog")

    def states():
        events = manager.get(f"images/{image}/history/")["results"]
        return {each["tag"]: each["state"] for each in events if each["value"]}

    assert states() == {"cat": "draft or replaced", "dog": "counts"}
    set_standing(project.pk, ann.user, Standing.EXCLUDED, manager.user)
    assert states()["dog"] == "set aside"


def test_a_submission_records_what_was_shown_and_for_how_long(project, ann):
    image = ann.next(project)
    shown = ["dog", {"tag": "cat", "source": "rbm", "score": 0.5}]
    ann.post(f"images/{image}/submit/", positive=["cat", "sun"], shown=shown, active_ms=1200)
    ids = {tag.name: str(tag.pk) for tag in project.tags.all()}
    submission = Submission.objects.get()
    assert (submission.shown, submission.active_ms) == (
        {ids["dog"]: "api", ids["cat"]: "rbm"},
        1200,
    )
    assert dict(Answer.objects.values_list("tag__name", "source")) == {"cat": "rbm", "sun": "api"}


def test_names_match_in_any_case_spacing_and_unicode_form(project, ann):
    ann.submit(image_id(project, 0), "Caf\u00e9")
    assert ann.submit(image_id(project, 1), " CAFE\u0301 ", "CAT")["positive"] == [
        "Caf\u00e9",
        "cat",
    ]


def test_a_closed_vocabulary_stops_annotators_but_not_managers(project, ann, manager):
    Project.objects.update(open_vocabulary=False)
    refusal = ann.call("post", f"images/{image_id(project, 0)}/submit/", {"positive": ["owl"]})
    assert (refusal.status_code, refusal.json()) == (
        400,
        {"detail": "“owl” is not a tag of this project."},
    )
    assert manager.submit(image_id(project, 0), "owl")["positive"] == ["owl"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "not valid JSON"),
        (b"[" * 5000, "not valid JSON"),
        (b"[]", "Expected a dictionary"),
        (b"null", "No data"),
        (b"{}", "positive: Required"),
        (b'{"tags": ["cat"]}', "tags: This call has no such field"),
        (b'{"positive": "cat"}', "positive: Expected a list"),
        (b'{"positive": [1]}', "positive: Expected a list"),
        (b'{"positive": ["new", "cat"], "negative": ["CAT"]}', "both positive and negative"),
        (b'{"positive": ["new", " "]}', "cannot be empty"),
        (b'{"positive": ["new", "a\\u0000b"]}', "control character"),
        (b'{"positive": ["%s"]}' % (b"x" * 101), "longer than 100"),
        (b'{"positive": ["new"], "shown": ["owl"]}', "“owl” is not a tag"),
        (b'{"positive": ["new"], "active_ms": -1}', "active_ms"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_submission_names_its_fault_and_changes_nothing(project, ann, body, cause):
    url = f"/api/v1/images/{image_id(project, 0)}/submit/"
    response = ann.client.post(url, body, content_type="application/json")
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert (Submission.objects.count(), project.tags.count()) == (0, 4)
    assert ann.submit(image_id(project, 0), "other")["positive"] == ["other"]


def test_an_oversized_body_is_refused(project, ann):
    body = {"positive": ["x" * 3_000_000]}
    assert ann.call("post", f"images/{image_id(project, 0)}/submit/", body).status_code == 413


def test_a_late_submission_is_kept_as_surplus_and_leaves_the_results_alone(
    project, ann, bob, manager
):
    image = ann.next(project)
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert not bob.submit(image, "dog")["surplus"]
    assert ann.submit(image, "cat")["surplus"]
    assert manager.tags(image) == ["dog"]
    assert Submission.objects.count() == 2


def test_an_annotator_sees_only_their_own_answers_to_an_image_that_they_had(project, ann, bob):
    image = ann.next(project)
    ann.submit(image, "cat")
    bob.submit(image, "dog")
    assert bob.tags(image) == ["dog"]
    assert bob.get("projects/zoo/images/", tag="cat")["results"] == []


def test_a_lease_keeps_the_place_and_a_skip_passes_it_to_whoever_submitted(
    project, ann, bob, manager
):
    image = ann.next(project)
    assert bob.submit(image, "dog")["surplus"]
    assert ann.tags(image) == manager.tags(image) == []
    ann.post(f"images/{image}/skip/")
    assert manager.tags(image) == ["dog"]


def test_imported_labels_never_replace_a_persons_work(project, ann):
    ann.submit(image_id(project, 0), "cat")
    report = import_files(project, {}, labels={"g/0.jpg": ["dog"], "g/1.jpg": ["dog"]})
    assert (ann.tags(image_id(project, 0)), ann.tags(image_id(project, 1))) == (["cat"], ["dog"])
    assert report.labelled == 1
    assert "already finished g/0.jpg" in report.problems[0]


@pytest.mark.parametrize("stop", ["excluded", "closed"])
def test_who_may_not_work_creates_no_tags(project, ann, manager, stop):
    if stop == "closed":
        manager.patch("projects/zoo/", status="closed")
    else:
        set_standing(project.pk, ann.user, Standing.EXCLUDED, None)
    response = ann.call("post", f"images/{image_id(project, 0)}/submit/", {"positive": ["spam"]})
    assert response.status_code == 403
    assert not project.tags.filter(name="spam")
