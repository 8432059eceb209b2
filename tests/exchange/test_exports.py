import csv
import hashlib
import io
from collections import Counter, defaultdict
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.utils import timezone

from tagloom.exchange.archives import read_archive
from tagloom.exchange.models import Export
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.ownership import owned_models, rows_of
from tagloom.site.cleaning import clean
from tests.support.campaign import full_campaign
from tests.support.data import exported, image_id, import_files, make_project, photo
from tests.support.processes import new_installation, tagloom


def splits(project, **options):
    content = exported(project, split=[60, 20, 20], **options).decode()
    return {row["file"]: row["split"] for row in csv.DictReader(io.StringIO(content))}


def test_a_split_is_reproducible_and_keeps_galleries_and_duplicates_together(db):
    files = {f"{gallery}/{number}.jpg": photo() for gallery in range(20) for number in range(3)}
    files["19/2.jpg"] = files["0/0.jpg"]
    project = make_project(images=files)
    found, of_gallery = splits(project), defaultdict(set)
    for path, split in found.items():
        of_gallery[path.split("/")[0]].add(split)
    assert {len(each) for each in of_gallery.values()} == {1}
    assert of_gallery["0"] == of_gallery["19"]
    assert Counter(found.values()) == pytest.approx(
        {"train": 36, "validation": 12, "test": 12}, abs=3
    )
    assert (
        splits(make_project("again", dict(reversed(files.items()))))
        == found
        != splits(project, seed=1)
    )
    for seed in range(5):
        apart = splits(project, keep_together="duplicates", seed=seed)
        assert apart["19/2.jpg"] == apart["0/0.jpg"]


def test_a_version_stays_as_it_was_frozen_and_other_exports_are_cleaned_away(project, manager, ann):
    ann.submit(image_id(project, 0), "cat")
    version = manager.post("projects/zoo/exports/", name="v1", filter={"tag": ["cat"]})
    passing = Export.objects.get(pk=manager.post("projects/zoo/exports/")["id"])
    ann.submit(image_id(project, 0), "dog")
    assert "already" in manager.refusal("projects/zoo/exports/", name="v1")
    Export.objects.update(created_at=timezone.now() - timedelta(days=8))
    clean()
    content = manager.call("get", f"projects/zoo/exports/{version['id']}/file/").getvalue()
    assert content.splitlines()[1:] == [b"g/0.jpg,cat,,g,finished"]
    assert hashlib.sha256(content).hexdigest() == version["sha256"]
    assert Export.objects.count() == 1
    assert not default_storage.exists(passing.file_name)


def test_an_archive_carries_every_record_and_gives_nobody_here_access(db):
    project, _ = full_campaign()
    copy = read_archive(
        io.BytesIO(exported(project, format="archive")), "copy", Unwatched(), same_people=False
    )
    differing = {
        model._meta.model_name
        for model in owned_models()
        if rows_of(model, project.pk).count() != rows_of(model, copy.pk).count()
    }
    assert differing == {"job", "membership", "logentry", "webhook", "delivery", "import", "upload"}
    assert exported(copy, format="wide") == exported(project, format="wide")
    assert not copy.memberships.exists()
    with pytest.raises(ValidationError, match="damaged"):
        read_archive(io.BytesIO(b"PK"), "", Unwatched(), same_people=False)


def test_an_archive_moves_a_project_to_another_installation_and_back(db, tmp_path):
    """With the tests on PostgreSQL, the other installation is on SQLite."""
    project, _ = full_campaign()
    elsewhere = new_installation(tmp_path / "home")
    tagloom("export", "zoo", "--format", "archive", "-o", tmp_path / "zoo.zip", check=True)
    tagloom("unpack", tmp_path / "zoo.zip", env=elsewhere, check=True)
    tagloom(
        "export",
        "zoo",
        "--format",
        "archive",
        "-o",
        tmp_path / "back.zip",
        env=elsewhere,
        check=True,
    )
    tagloom("unpack", tmp_path / "back.zip", "back", "--same-people", check=True)
    back = type(project).objects.get(slug="back")
    assert exported(back, answers=True) == exported(project, answers=True)
    assert back.memberships.count() == project.memberships.count()
    assert default_storage.exists(back.exports.get().file_name)


def test_a_split_leaves_no_set_empty_for_lack_of_galleries(db):
    flat = make_project(images={f"{number}.jpg": photo() for number in range(10)})
    assert Counter(splits(flat).values()) == {"train": 6, "validation": 2, "test": 2}
    two = make_project("two", {f"{number % 2}/{number}.jpg": photo() for number in range(10)})
    with pytest.raises(ValidationError, match="set empty"):
        splits(two)


def test_two_shares_are_for_training_and_testing(manager):
    assert manager.post("projects/zoo/exports/", split=[75, 25])["options"]["split"] == [75, 0, 25]
    for split in ([100], [25] * 4, ["80-20"]):
        assert "such as 80/20" in manager.refusal("projects/zoo/exports/", split=split)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"filter": {"tag": ["cat", "nope"]}}, "“nope” is not a tag"),
        ({"filter": {"any_tag": ["cat", "nope"]}}, "“nope” is not a tag"),
        ({"filter": {"not_tag": ["nope"]}}, "“nope” is not a tag"),
        ({"filter": {"gallery": "nope"}}, "“nope” is not a gallery"),
        ({"filter": {"annotator": "nope"}}, "“nope” is not a member"),
        ({"format": "time-ranges"}, "are for videos"),
    ],
)
def test_a_slip_is_refused_and_does_not_pass_for_an_empty_export(project, manager, options, cause):
    assert cause in manager.refusal("projects/zoo/exports/", name="v1", **options)
    assert not Export.objects.exists()
    with pytest.raises(ValidationError, match=cause):
        exported(project, **options)


def test_a_filter_may_name_a_member_with_no_work_or_a_worker_who_has_left(project, ann, bob):
    ann.submit(image_id(project, 0), "cat")
    project.memberships.filter(user=ann.user).delete()
    for name, rows in (("ann", 1), ("bob", 0)):
        assert exported(project, filter={"annotator": name, "gallery": "g/"}).count(b".jpg") == rows


def test_importing_a_projects_archive_points_to_unpacking(project):
    report = import_files(project, {"zoo.zip": exported(project, format="archive")})
    assert ["unpack" in problem for problem in report.problems] == [True]
