import io
import json
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from tagloom.exchange.importing import Inputs, Options, Report, read_named, run_import
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.vocabulary import clean_name, name_key
from tests.support.data import (
    Api,
    crowd,
    exported,
    image_id,
    import_files,
    import_labels,
    make_member,
    make_project,
    photo,
    sources,
    tags_by_file,
)

PATHS = ["a/001.jpg", "b/001.jpg", "a/001_1.jpg", "x.jpg", "x.png", "de\u0301cran & <1>%20.png"]
SUFFIXES = {"csv": "csv", "wide": "csv", "xlsx": "xlsx", "label-studio": "json", "cvat": "xml"}
WITH_NOES = ("csv", "xlsx", "wide", "imagefolder", "open-images")
LABEL_FORMATS = (*WITH_NOES, "label-studio", "cvat", "xmp", "text")

awkward = st.text("\\|'=+-@\",;<&é/ ab1", min_size=1, max_size=6).filter(str.strip).map(clean_name)
names = st.lists(
    awkward | st.sampled_from(["=1+1", "file", "state", "tags", "label", "NA", "Machine:a"]),
    min_size=2,
    max_size=5,
    unique_by=name_key,
)
numbers = count()


def results(api, project):
    rows = api.get(f"projects/{project.slug}/images/")["results"]
    return {row["path"]: (row["tags"], row["negative_tags"]) for row in rows}


@pytest.mark.parametrize("kind", LABEL_FORMATS)
@settings(derandomize=True, deadline=None, max_examples=8, suppress_health_check=list(HealthCheck))
@given(tags=names, pictures=st.booleans())
def test_an_export_imports_as_the_same_tags(root, kind, tags, pictures):
    files = {path: photo() for path in PATHS}
    source = make_project(f"source-{next(numbers)}", files, tags)
    for number, image in enumerate(source.images.all()):
        turned = tags[number % len(tags) :] + tags[: number % len(tags)]
        root.submit(image.pk, *turned[1 : 2 + number], negative=turned[:1] * (kind in WITH_NOES))
    content, copy = (
        exported(source, format=kind, images=pictures),
        make_project(f"copy-{next(numbers)}", 0, []),
    )
    if pictures:
        report = import_files(copy, {"export.zip": content})
    else:
        import_files(copy, files)
        report = import_labels(copy, {f"export.{SUFFIXES.get(kind, 'zip')}": content})
    assert report.errors + report.problems == []
    assert results(root, copy) == results(root, source)


@pytest.mark.parametrize("kind", LABEL_FORMATS)
def test_machine_labels_never_come_back_as_peoples(project, manager, kind):
    guess = {"image": image_id(project, 0), "tags": {"dog": 0.9, "cat": 0.8, "sun": 0.2}}
    manager.post("projects/zoo/predictions/", model="mine", predictions=[guess])
    manager.patch("projects/zoo/", preannotation_method="uploaded")
    manager.submit(image_id(project, 0), "cat")
    content, copy = (
        exported(project, format=kind, machine_above=0.5, images=True),
        make_project("copy", 0, []),
    )
    import_files(copy, {"export.zip": content})
    assert tags_by_file(copy)["g/0.jpg"] == "cat"
    assert [each.tag.name for each in copy.images.get(path="g/0.jpg").predictions.all()] == ["dog"]


def test_a_split_imagefolder_labels_the_images_that_it_came_from(db):
    files = {f"g/{number}.jpg": photo() for number in range(4)}
    source = make_project("source", files, labels={"g/0.jpg": ["cat"], "g/3.jpg": ["dog"]})
    content = exported(source, format="imagefolder", images=True, split=[50, 50])
    copy = make_project("copy", files)
    assert import_labels(copy, {"export.zip": content}).problems == []
    assert exported(copy) == exported(source)


@pytest.mark.parametrize("kind", ["csv", "wide", "label-studio"])
def test_each_persons_answers_move_to_another_project_as_votes(root, kind):
    source = make_project(images=1, overlap=3)
    for person, tags in zip(crowd(source, 4), [["cat", "dog"], ["cat"], [], ["dog"]], strict=True):
        person.submit(image_id(source, 0), *tags)
    copy = make_project("copy", 1)
    import_labels(copy, {f"answers.{SUFFIXES[kind]}": exported(source, format=kind, answers=True)})
    assert tags_by_file(copy) == tags_by_file(source) == {"g/0.jpg": "cat"}
    assert copy.images.get().submitted == 3


def choices(*names, kind="choices"):
    return [{"type": kind, "value": {kind: list(names)}}]


def workbook(*rows, sheets=1):
    book, content = Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    for sheet in [book.create_sheet() for _ in range(sheets)]:
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
<dc:subject><rdf:Seq><rdf:li>{}</rdf:li><rdf:li>Beach</rdf:li></rdf:Seq></dc:subject>
<lr:hierarchicalSubject><rdf:Bag><rdf:li>Animal|{}</rdf:li></rdf:Bag></lr:hierarchicalSubject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
LOCAL = "/data/local-files/?d=photos/g/0.jpg"
COCO = {
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [{"image_id": 9, "category_id": 1}] * 2,
}
BOXED = {"data": {"image": LOCAL}, "annotations": [{"result": choices("a", kind="brushlabels")}]}
FOREIGN = {
    "workbook": (
        {"a.xlsx": workbook(["Title"], [], ["File", "cat", "dog"], ["g/0.jpg", True, 0])},
        "cat,dog,g,finished",
    ),
    "coco": ({"a.json": COCO | {"images": [{"id": 9, "file_name": "0.jpg"}]}}, "cat,,g,finished"),
    "coco with ids as text": (
        {"a.json": COCO | {"images": [{"id": "9", "file_name": "0.jpg"}]}},
        "cat,,g,finished",
    ),
    "label studio's CSV, saved again": (
        {"a.csv": f"Annotation ID;Annotator;Image;Tags\n1.0;1.0;{LOCAL};cat\n"},
        "cat,,g,finished",
    ),
    "imagefolder with old line ends": (
        {"a.jsonl": '{"file_name":"1.jpg","labels":[]}\r{"file_name":"0.jpg","label":"cat"}'},
        "cat,,g,finished",
    ),
    "lvis": (
        {
            "a.json": COCO
            | {"images": [{"id": 9, "coco_url": "http://x/g/0.jpg", "neg_category_ids": [2]}]}
        },
        "cat,dog,g,open",
    ),
    "open images": (
        {
            "a.csv": "ImageID,Source,LabelName,Confidence\n0,verification,/m/1,1\n"
            "0,verification,/m/2,0\n0,machine,/m/3,0.8\n",
            "class-descriptions.csv": "/m/1,Cat\n/m/2,Dog\n/m/3,Sun\n",
        },
        "cat,dog,g,open",
    ),
    "label studio": (
        {
            "a.json": [
                {
                    "data": {"image": LOCAL},
                    "predictions": [1],
                    "annotations": [
                        {"completed_by": 1, "result": choices(["pet", "cat"], kind="taxonomy")},
                        {"completed_by": 2, "result": [], "was_cancelled": True},
                    ],
                }
            ]
        },
        "cat|pet,,g,finished",
    ),
    "label studio's CSV": (
        {
            "a.csv": f"annotation_id,annotator,image,what\n"
            f'1,1,{LOCAL},"{{""choices"":[""cat"",""sun""]}}"\n2,2,{LOCAL},cat\n3,3,{LOCAL},cat\n'
        },
        "cat,,g,finished",
    ),
    "label studio's upload": (
        {"a.json": [{"image": "/data/upload/3/0a1b2c3d-0.jpg", "annotation_id": 1, "tags": "cat"}]},
        "cat,,g,finished",
    ),
}


@pytest.mark.parametrize(("files", "row"), FOREIGN.values(), ids=FOREIGN)
def test_other_tools_files_are_read(project, files, row):
    as_text = {name: json.dumps(c) if name.endswith(".json") else c for name, c in files.items()}
    report = import_labels(project, as_text)
    assert report.errors + report.problems == []
    assert f"g/0.jpg,{row}".encode() in exported(project)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "[{", "damaged"),
        ("a.json", "[" * 100_000, "damaged"),
        ("a.json", '{"a": 1}', "neither COCO's nor Label Studio's"),
        ("a.json", '[{"data": {"image": "g/0.jpg"}, "annotations": [3]}]', "Task 1"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "damaged"),
        ("a.xlsx", b"PK\x03\x04", "not a whole .xlsx"),
        ("a.zip", b"PK", "not a whole archive"),
        ("a.csv", "ImageID,LabelName\n0,/m/1\n", "Give class-descriptions.csv too"),
        ("a.xlsx", workbook(["file", "tags"], ["g/0.jpg", "cat"], sheets=2), "Several sheets"),
        ("a.json", '{"categories": [{"id": 1}], "images": []}', "Category 1: “name” is missing"),
        ("a.json", json.dumps([BOXED]), "have no choices"),
        ("a.xml", '<annotations><image name="g/0.jpg"><box/></image></annotations>', "no tags"),
        ("a.csv", "file,tags\ng/0.jpg,NA\ng/1.jpg,cat|dog\n", "Line 2: is “NA” a tag?"),
        ("a.csv", "file,tags\ng/0.jpg,#REF!\n", "Line 2: is “#REF!” a tag?"),
        ("a.csv", 'file,label\ng/0.jpg,"cat, dog"\n', "one tag or several"),
        ("a.csv", "file,state,cat\ng/0.jpg,open,1\ng/0.jpg,open,0\n", "Line 2 and Line 3"),
        ("a.csv", "file,cat\ng/0.jpg,\0\n", "Line 2 has “\N{REPLACEMENT CHARACTER}”"),
        ("a.jsonl", '{"file_name": "g/0.jpg", "labels": {"cat": 0}}', "where a tag's name should"),
        ("metadata.jsonl", '{"file_name": "g/0.jpg", "labels": [3]}', "Line 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_names_its_cause_and_changes_nothing(project, name, content, cause):
    assert cause in import_labels(project, {name: content}).errors[0]
    assert not project.images.filter(revision__gt=0).exists()


def test_keywords_nest_and_the_nearest_sidecar_wins(db):
    embedded = XMP.format("Fish", "Fish").encode()
    files = {name: photo(xmp=embedded) for name in ("a.jpg", "b.jpg", "c.jpg")}
    files |= {"a.jpg.xmp": XMP.format("Cat", "Cat")} | dict.fromkeys(
        ["a.xmp", "b.XMP"], XMP.format("Dog", "Dog")
    )
    project = make_project(images=files, tags=[])
    assert tags_by_file(project) == {
        "a.jpg": "Animal|Beach|Cat",
        "b.jpg": "Animal|Beach|Dog",
        "c.jpg": "Animal|Beach|Fish",
    }
    assert project.tags.get(name="Cat").parent.name == "Animal"
    assert not project.images.filter(finished=True).exists()


@pytest.mark.parametrize(("score", "stored"), [("0.8", [0.8]), (0, [0]), (None, [1]), (-3.5, [])])
def test_a_label_studio_prediction_keeps_its_score(project, score, stored):
    task = {"data": {"image": LOCAL}, "predictions": [{"score": score, "result": choices("cat")}]}
    report = import_labels(project, {"a.json": json.dumps([task])})
    guesses = project.images.get(path="g/0.jpg").predictions
    assert [each.probability for each in guesses.all()] == stored
    assert (report.errors, len(report.problems)) == ([], 1 - len(stored))


def test_keywords_that_were_declined_do_not_come_with_a_later_import(project):
    import_files(project, {"g/a.jpg": photo(xmp=XMP.format("a", "a").encode())}, keywords=False)
    import_labels(project, "file,tags\ng/0.jpg,cat\n")
    import_files(project, {"g/b.jpg": photo()})
    assert tags_by_file(project)["g/a.jpg"] == ""


def test_yolos_shapes_are_not_taken_for_tags(project):
    report = import_files(project, {"a.jpg": photo(), "a.txt": "0 0.5 0.5 0.25 0.125\n"})
    assert report.errors == ["a.txt: It holds YOLO's shapes, and not tags."]


def test_the_vocabulary_is_there_when_the_first_picture_is(db):
    project, seen = make_project(images=0, tags=[]), []
    inputs = Inputs(sources({"a.jpg": photo()}), tags=sources({"tags.txt": "cat"}))

    class Watcher(Unwatched):
        def report(self, step, share=0):
            if step == "Importing pictures":
                seen.extend(project.tags.values_list("name", flat=True))

    report = Report()
    run_import(project, inputs, read_named(inputs, Options()), Options(), Watcher(), report)
    assert (seen, report.new_tags) == (["cat"], 1)


def test_text_beside_most_pictures_is_their_tags_and_beside_a_few_is_a_note(db):
    files = {f"{number}.jpg": photo() for number in range(3)} | {"0.txt": "cat, dog\nsun"}
    noted = make_project(images=0)
    assert "were not read as tags" in import_files(noted, files).problems[0]
    tagged = make_project("tagged", files | {"1.jpg.txt": ""})
    assert tags_by_file(tagged)["0.jpg"] == "cat|dog|sun"
    assert tagged.images.filter(finished=True).count() == 2


def test_a_formula_is_text_in_a_workbook(project):
    Api(make_member(project, "ann")).submit(image_id(project, 0), "=1+1")
    sheet = load_workbook(io.BytesIO(exported(project, format="xlsx"))).active
    assert (sheet["B2"].data_type, sheet["B2"].value) == ("s", "'=1+1")
