import csv
import io

import pytest
from django.core.exceptions import ValidationError

from tagloom.annotations.models import Answer
from tagloom.exchange import exporting, importing
from tagloom.exchange.importing import Report, finish_import
from tagloom.exchange.label_files import read_labels
from tagloom.projects.vocabulary import change_tag
from tests.support.data import Api, image_id, import_files, make_member, make_project, photo


def exported(project):
    return b"".join(exporting.export_csv(project))


def tags_by_file(project):
    return {
        row["file"]: row["tags"] for row in csv.DictReader(io.StringIO(exported(project).decode()))
    }


def import_labels(project, content):
    report = Report()
    finish_import(project, [], read_labels(io.BytesIO(content)), report)
    return report


def test_an_export_imports_as_the_same_tags_and_leaves_open_images_open(db, monkeypatch):
    monkeypatch.setattr(exporting, "CHUNK", 2)
    files = {path: photo() for path in ("a/001.jpg", "b/001.jpg", "=x.jpg", "open.jpg", "none.jpg")}
    source, copy = make_project("source", files), make_project("copy", files, tags=[])
    ann, ids = Api(make_member(source, "ann")), dict(source.images.values_list("path", "pk"))
    ann.submit(ids["a/001.jpg"], "=1+1", "a|b", "back\\slash", negative=["cat"])
    ann.submit(ids["b/001.jpg"], 'say "hi", twice')
    ann.submit(ids["=x.jpg"], "dog")
    ann.submit(ids["none.jpg"])
    assert import_labels(copy, exported(source)).problems == []
    assert exported(copy) == exported(source)
    assert [image.path for image in copy.images.filter(finished=False)] == ["open.jpg"]
    assert tags_by_file(copy)["a/001.jpg"] == r"'=1+1|a\|b|back\\slash"
    assert copy.tags.filter(name="=1+1").exists()


def test_tags_of_an_open_row_start_the_image_off_and_leave_it_open(project, ann, manager):
    for _ in range(2):
        import_labels(project, b"file,tags,state\ng/0.jpg,cat,open\n")
    assert b"g/0.jpg,cat,,g,open" in exported(project)
    assert (Answer.objects.count(), ann.next(project)) == (1, image_id(project, 0))
    import_labels(project, b"file,tags\ng/0.jpg,dog\n")
    assert b"g/0.jpg,dog,,g,finished" in exported(project)


def test_a_file_is_matched_in_either_unicode_form_and_exported_under_its_own_name(db):
    project = make_project(images={"de\u0301cran.png": photo(), "g/Up.JPG": photo()})
    import_labels(project, "file,tags\nd\u00e9cran.png,cat\n.\\g\\up.jpg,dog\n".encode())
    assert tags_by_file(project) == {"de\u0301cran.png": "cat", "g/Up.JPG": "dog"}


def test_rows_for_unknown_files_are_reported_and_the_rest_applied(project):
    report = import_labels(project, b"file,tags\ng/0.jpg,cat\nlost.jpg,owl\n")
    assert report.problems == ["Line 3: the project has no image “lost.jpg”."]
    assert tags_by_file(project)["g/0.jpg"] == "cat"
    assert not project.tags.filter(name="owl").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            b"file,tags\ng/1.jpg,owl\ng/0.jpg,cat\ng/0.jpg,dog\n",
            "Lines 3 and 4 give different tags",
        ),
        (b"file,tags\nimages/g/0.jpg,owl\n", "paths such as “g/0.jpg”"),
        (
            b'file,tags\ng/0.jpg,"cat, owl"\ng/1.jpg,dog\n',
            "Line 2: is “cat, owl” one tag or several",
        ),
    ],
)
def test_a_doubtful_file_changes_nothing(project, content, cause):
    with pytest.raises(ValidationError, match=cause):
        import_labels(project, content)
    assert (Answer.objects.count(), project.tags.count()) == (0, 4)


def test_labels_take_effect_all_at_once_or_not_at_all(project, monkeypatch):
    real_submit = importing.submit

    def fail_on_the_second_chunk(*arguments):
        if Answer.objects.exists():
            raise OSError("disk full")
        return real_submit(*arguments)

    monkeypatch.setattr(importing, "CHUNK", 1)
    monkeypatch.setattr(importing, "submit", fail_on_the_second_chunk)
    with pytest.raises(OSError, match="disk full"):
        import_labels(project, b"file,tags\ng/0.jpg,owl\ng/1.jpg,owl\n")
    assert (project.images.filter(finished=True).count(), project.tags.count()) == (0, 4)


def test_importing_labels_again_adds_only_what_changed(project):
    for tags in (["cat", "dog"], ["cat", "dog"], ["cat"]):
        import_files(project, {}, labels={"g/0.jpg": tags})
    assert tags_by_file(project)["g/0.jpg"] == "cat"
    assert list(Answer.objects.values_list("source", flat=True)) == ["imported"] * 3


def test_answers_follow_a_renamed_tag(project, ann):
    ann.submit(image_id(project, 0), "cat")
    change_tag(project.tags.get(name="cat"), "kitten", "")
    assert tags_by_file(project)["g/0.jpg"] == "kitten"
    assert ann.submit(image_id(project, 1), "cat")["positive"] == ["kitten"]
    with pytest.raises(ValidationError, match="already has a tag"):
        change_tag(project.tags.get(name="dog"), "KITTEN", "")
