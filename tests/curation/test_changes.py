import io

import pytest
from django.core.files.storage import default_storage
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image as Pillow
from skimage import data

from tagloom.annotations.models import Answer
from tagloom.core.storage import project_folder, walk
from tagloom.curation import changes
from tagloom.galleries.models import Picture
from tagloom.jobs.services import enqueue
from tagloom.projects.models import Project
from tagloom.projects.ownership import links, owned_models, rows_of
from tagloom.quality.people import people
from tagloom.quality.weighing import weigh
from tagloom.users.models import User
from tests.support.campaign import full_campaign
from tests.support.data import (
    Api,
    exported,
    image_id,
    import_files,
    import_labels,
    make_project,
    tags_by_file,
)
from tests.support.training import run_jobs, train

CHANGES = [
    {"action": "add_tag", "tag": "dog", "filter": {"any_tag": ["cat", "sun"]}},
    {"action": "remove_tag", "tag": "cat", "filter": {}},
    {"action": "reopen", "filter": {"not_tag": ["dog"]}},
    {"action": "delete", "filter": {"tag": ["sun"]}},
    {"action": "make_gold", "filter": {"annotator": "ann"}},
    {"action": "merge", "tag": "sunset", "into": "sun"},
    {"action": "retire", "tag": "sunset"},
]


@pytest.fixture
def labelled(project, ann):
    for number, tags in enumerate([["cat"], ["cat", "dog"], ["sun"], ["sunset"], []]):
        ann.submit(image_id(project, number), *tags, negative=["sun"] * (number == 3))
    return project


@settings(derandomize=True, deadline=None, max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(CHANGES), min_size=1, max_size=4, unique_by=lambda c: c.get("tag")))
def test_undoing_any_changes_in_reverse_brings_everything_back(labelled, manager, planned):
    before = exported(labelled), manager.paths(state="gold"), Answer.objects.count()
    made = [manager.change(**each) for each in planned]
    assert (exported(labelled), manager.paths(state="gold")) != before[:2]
    for change in reversed(made):
        manager.undo(change)
    assert (exported(labelled), manager.paths(state="gold"), Answer.objects.count()) == before


def test_a_large_change_is_a_job_and_keeps_to_the_images_it_began_with(
    labelled, manager, monkeypatch
):
    monkeypatch.setattr(changes, "QUICK", 0)
    monkeypatch.setattr(changes, "CHUNK", 1)
    change = manager.change("remove_tag", tag="cat", filter={"tag": ["cat"]})
    assert manager.get(f"jobs/{change['job']}/")["state"] == "queued"
    run_jobs()
    assert manager.paths(tag="cat") == []
    manager.undo(change)
    run_jobs()
    assert manager.paths(tag="cat") == ["g/0.jpg", "g/1.jpg"]
    assert "undone already" in manager.refusal(f"projects/zoo/changes/{change['id']}/undo/")


def test_in_a_merge_yes_wins_the_name_lives_on_and_models_follow(labelled, manager, ann):
    train(manager, labelled)
    plan = {"action": "merge", "tag": "sunset", "into": "sun"}
    assert manager.post("projects/zoo/changes/preview/", **plan) == {"images": 1, "conflicts": 1}
    manager.change(**plan)
    assert manager.paths(tag="sun") == ["g/2.jpg", "g/3.jpg"]
    assert ann.submit(image_id(labelled, 5), "sunset")["positive"] == ["sun"]
    for method in ("fused", "paper"):
        offered = ann.suggest(image_id(labelled, 6), method)
        assert sorted(each["tag"] for each in offered) == ["cat", "dog", "sun"]
    guesses = ann.get(f"images/{image_id(labelled, 6)}/preannotations/", method="tagprop")
    assert "sunset" not in [each["tag"] for each in guesses["results"]]
    ann.submit(image_id(labelled, 3), negative=["sun"])
    assert manager.tags(image_id(labelled, 3)) == []


def test_a_retired_tag_cannot_be_given(labelled, manager, ann):
    manager.change("retire", tag="dog")
    assert "retired" in ann.refusal(f"images/{image_id(labelled, 5)}/submit/", positive=["dog"])


def test_a_reopened_image_keeps_its_tags_until_someone_submits_anew(labelled, manager, bob):
    manager.change("reopen", filter={"id": [first := image_id(labelled, 0)]})
    assert (bob.next(labelled), manager.tags(first)) == (first, ["cat"])
    bob.submit(first, "dog")
    assert manager.tags(first) == ["dog"]


def test_undoing_a_reopening_leaves_what_has_been_finished_anew(labelled, manager, bob):
    change = manager.change("reopen", filter={})
    bob.submit(first := image_id(labelled, 0), "dog")
    manager.undo(change)
    assert (manager.tags(first), len(manager.paths(state="finished"))) == (["dog"], 5)


@pytest.mark.parametrize("again", ["cat", "sun"])
def test_importing_again_never_overrules_a_correction(project, manager, bob, again):
    import_labels(project, "file,tags\ng/0.jpg,cat\ng/1.jpg,cat\n")
    manager.change("reopen", filter={})
    bob.submit(corrected := image_id(project, 0), "dog")
    import_labels(project, f"file,tags\ng/0.jpg,{again}\ng/1.jpg,{again}\n")
    assert (manager.tags(corrected), manager.tags(image_id(project, 1))) == (["dog"], [again])
    # Only a row that says something new finishes a reopened image.
    assert ("g/1.jpg" in manager.paths(state="finished")) == (again == "sun")


def test_an_annotator_cannot_change_what_has_become_gold(labelled, manager, ann):
    manager.change("make_gold", filter={"id": [first := image_id(labelled, 0)]})
    assert "settled" in ann.refusal(f"images/{first}/submit/", positive=["junk"])
    assert manager.tags(first) == ["cat"]
    assert not labelled.tags.filter(name="junk")


def test_a_tag_is_not_merged_out_of_its_group(project, manager):
    manager.post("projects/zoo/tag-groups/", name="Pets", required=True, tags=["cat", "dog"])
    plan = {"action": "merge", "tag": "cat", "into": "sun"}
    assert "in the group “Pets”" in manager.refusal("projects/zoo/changes/", **plan)
    manager.change("merge", tag="cat", into="dog")


def test_a_deletion_cannot_be_undone_after_a_purge(labelled, manager):
    change = manager.change("delete", filter={"tag": ["cat"]})
    manager.post("projects/zoo/purge-images/")
    assert "purged" in manager.refusal(f"projects/zoo/changes/{change['id']}/undo/")


def test_deleted_images_are_out_of_reach_until_restored_and_gone_once_purged(
    labelled, manager, ann
):
    first, picture = image_id(labelled, 0), labelled.images.first().picture
    manager.change("delete", filter={"id": [first]})
    assert ann.call("get", f"images/{first}/").status_code == 404
    assert ann.client.get(f"/images/{first}/display.jpg").status_code == 404
    manager.change("restore", filter={"state": "deleted"})
    assert tags_by_file(labelled)["g/0.jpg"] == "cat"
    manager.change("delete", filter={"id": [first]})
    manager.post("projects/zoo/purge-images/")
    assert not Answer.objects.filter(image=first).exists()
    assert not default_storage.exists(picture.file_name("original"))
    assert labelled.images.count() == Picture.objects.count() == 7


def test_a_deleted_project_is_restored_whole_or_purged_whole(root):
    project, _ = full_campaign()
    before, ann = exported(project), Api(User.objects.get(username="person0"))
    root.call("delete", "projects/zoo/")
    assert ann.get("projects/")["results"] == []
    assert ann.call("get", f"images/{image_id(project, 0)}/").status_code == 404
    root.post("deleted-projects/zoo/restore/")
    assert exported(project) == before
    root.call("delete", "projects/zoo/")
    root.post("deleted-projects/zoo/purge/")
    run_jobs()
    assert not Project.with_deleted.exists()
    assert [model for model in [*owned_models(), Picture] if model._base_manager.exists()] == []
    assert list(walk(project_folder(project.pk))) == []


def test_anonymising_keeps_the_work_and_leaves_no_row_that_names_the_person(root):
    project, parts = full_campaign()
    enqueue(weigh, project.pk)  # or the weighing that follows a removal would be the first
    run_jobs()
    before = exported(project)
    root.post("projects/zoo/removals/", username="person0", anonymise=True)
    run_jobs()
    moving = project.jobs.filter(kind="move_work")
    moving.update(state="queued")  # as if its worker had died at the very end
    run_jobs()
    assert list(moving.values_list("state", "arguments")) == [("done", {})]
    naming = [
        (model, link.name)
        for model in owned_models()
        for link in links(model)
        if link.related_model is User
        and rows_of(model, project.pk).filter(**{link.name: parts["user_id"]})
    ]
    assert naming == []
    assert exported(project) == before
    assert b"person0" not in exported(project, answers=True)
    assert "person0" not in str(root.get("projects/zoo/dashboard/"))


def test_resized_copies_are_near_duplicates_and_other_photos_are_not(root):
    def jpeg(pixels, side, quality):
        content = io.BytesIO()
        Pillow.fromarray(pixels).resize((side, side)).save(content, "JPEG", quality=quality)
        return content.getvalue()

    files = {
        "cat.jpg": jpeg(data.chelsea(), 400, 90),
        "small/cat.jpg": jpeg(data.chelsea(), 120, 40),
    }
    project = make_project(images=files)
    import_files(
        project, {"cup.jpg": jpeg(data.coffee(), 400, 90), "man.jpg": jpeg(data.camera(), 400, 90)}
    )
    job = root.post("projects/zoo/duplicates/")
    run_jobs()
    [group] = root.get(f"jobs/{job['id']}/")["result"]
    assert root.paths(id=group) == list(files)


def test_work_that_is_done_again_or_purged_is_still_paid_for(project, manager, ann):
    def owed():
        person = people(project, [ann.user.pk])[ann.user.pk]
        return person.submitted, person.active_seconds

    ann.submit(image := image_id(project, 0), "cat", active_ms=60_000)
    manager.change("reopen", filter={})
    for _ in range(2):  # the second is only a change of mind
        ann.submit(image, "dog", active_ms=50_000)
    assert owed() == (2, 110)
    manager.change("delete", filter={})
    manager.post("projects/zoo/purge-images/")
    assert not Answer.objects.exists()
    assert owed() == (2, 110)
