import pytest
from django.core.exceptions import ValidationError

from tagloom.annotations.models import Answer, ResultingTag, Submission
from tagloom.dispatch.models import Lease
from tagloom.exchange import applying, records
from tagloom.projects.tags import change_tag
from tests.support.data import (
    Api,
    exported,
    image_id,
    import_files,
    import_labels,
    make_member,
    make_project,
    photo,
    tags_by_file,
)


def test_an_export_imports_as_the_same_tags_and_leaves_open_images_open(db, monkeypatch):
    monkeypatch.setattr(records, "CHUNK", 2)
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
            "Line 3 and Line 4 give different tags",
        ),
        (b"file,tags\nimages/g/0.jpg,owl\n", "paths such as “g/0.jpg”"),
        (
            b'file,tags\ng/0.jpg,"cat, owl"\ng/1.jpg,dog\n',
            "Line 2: is “cat, owl” one tag or several",
        ),
    ],
)
def test_a_doubtful_file_changes_nothing(project, content, cause):
    assert cause in import_labels(project, content).errors[0]
    assert (Answer.objects.count(), project.tags.count()) == (0, 4)


def test_labels_that_are_cut_off_half_way_are_completed_before_any_export(project, monkeypatch):
    real = applying.finish_untouched

    def fail_on_the_second_chunk(*arguments):
        if Answer.objects.exists():
            raise KeyboardInterrupt
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(applying, "ANSWERS_AT_ONCE", 1)
        patch.setattr(applying, "finish_untouched", fail_on_the_second_chunk)
        import_labels(project, b"file,tags\ng/0.jpg,owl\ng/1.jpg,owl\n")
    assert list(tags_by_file(project).values())[:3] == ["owl", "owl", ""]


def test_a_preview_reports_every_bad_row_and_changes_nothing(project):
    content = "file,tags\ng/0.jpg,owl\nx.jpg,cat\ny.jpg,cat\n"
    report = import_labels(project, content, preview=True)
    assert (report.labelled, report.some_new_tags, len(report.problems)) == (1, ["owl"], 2)
    twice = "file,tags\ng/0.jpg,a\ng/0.jpg,b\ng/1.jpg,a\ng/1.jpg,c\n"
    assert len(import_labels(project, twice, preview=True).errors) == 2
    assert (Answer.objects.count(), project.tags.count()) == (0, 4)


def test_starting_tags_are_in_the_draft_and_give_way_to_the_submission(project, ann, manager):
    import_labels(project, "file,tags\ng/0.jpg,cat|sun\n", partial=True)
    leased = ann.post("projects/zoo/next/")["image"]
    assert (leased["tags"], leased["state"]) == (["cat", "sun"], "open")
    assert Answer.objects.filter(user=ann.user, source="imported").count() == 2
    ann.submit(leased["id"], "cat")
    assert manager.tags(leased["id"]) == ["cat"]


def test_importing_labels_again_adds_only_what_changed(project):
    for tags in (["cat", "dog"], ["cat", "dog"], ["cat"]):
        import_files(project, {}, labels={"g/0.jpg": tags})
    assert tags_by_file(project)["g/0.jpg"] == "cat"
    assert list(Answer.objects.values_list("source", flat=True)) == ["imported"] * 3


def test_answers_follow_a_renamed_tag(project, ann):
    ann.submit(image_id(project, 0), "cat")
    change_tag(project.tags.get(name="cat"), name="kitten")
    assert tags_by_file(project)["g/0.jpg"] == "kitten"
    assert ann.submit(image_id(project, 1), "cat")["positive"] == ["kitten"]
    with pytest.raises(ValidationError, match="already has a tag"):
        change_tag(project.tags.get(name="dog"), name="KITTEN")


def test_labels_that_fill_several_statements_and_transactions_all_arrive(db, monkeypatch):
    monkeypatch.setattr(applying, "ANSWERS_AT_ONCE", 500)
    project = make_project(images=dict.fromkeys((f"{n}.jpg" for n in range(150)), photo()))
    given = {f"{n}.jpg": f"a{n % 7}|b{n % 11}|c{n}" for n in range(150)}
    import_labels(project, "file,tags\n" + "".join(f"{f},{t}\n" for f, t in given.items()))
    assert tags_by_file(project) == given


def test_the_short_cut_for_untouched_images_stores_what_the_long_way_does(db, monkeypatch):
    def stored(slug):
        project = make_project(slug, 4)
        person = Api(make_member(project, f"{slug}-person"))
        person.submit(image_id(project, 3), "sun")
        person.next(project)
        rows = "g/0.jpg,cat|new,dog|sun\ng/1.jpg,cat|new,dog|sun\ng/2.jpg,,\ng/3.jpg,dog,\n"
        import_labels(project, f"file,tags,negative_tags\n{rows}")
        fields = {
            Submission: ("purpose", "imported", "surplus", "shown", "active_ms"),
            Answer: ("tag__name", "value", "source", "submission__image__path"),
            ResultingTag: ("tag__name", "present", "confidence", "disputed"),
            Lease: (),
        }
        return exported(project), [
            sorted(model.objects.filter(image__project=project).values_list("image__path", *names))
            for model, names in fields.items()
        ]

    short = stored("short")
    monkeypatch.setattr(applying, "finish_untouched", lambda project_id, answers: set())
    assert short == stored("long")


@pytest.mark.parametrize("preview", [True, False])
def test_starting_tags_after_a_submission_are_left_out_with_a_note(project, ann, preview):
    ann.submit(image_id(project, 0), "cat")
    rows = "file,tags\ng/0.jpg,owl\ng/1.jpg,dog\n"
    report = import_labels(project, rows, partial=True, preview=preview)
    assert (report.started, report.new_tags) == (1, 0)
    assert ["1, such as g/0.jpg" in problem for problem in report.problems] == [True]
    assert Answer.objects.filter(image=image_id(project, 0)).count() == 1


def test_a_retired_tag_is_noted_once_and_refused_as_a_filter(project, manager):
    manager.change("retire", tag="sun")
    report = import_labels(project, "file,tags,state\ng/0.jpg,sun|cat,\ng/1.jpg,sun,open\n")
    assert (report.labelled, report.started) == (1, 0)
    assert ["Line 2: the tag “sun” is retired" in each for each in report.problems] == [True]
    with pytest.raises(ValidationError, match="retired"):
        exported(project, filter={"tag": ["sun"]})
