import pytest
from django.db import connection
from playwright.sync_api import expect

from tagloom.projects.models import Role
from tagloom.quality import audits, review
from tests.support.data import COLOURS, Api, image_id, make_member, make_project, photo
from tests.support.pages import is_saved, start
from tests.support.training import run_jobs, train
from tests.workspace.test_accessibility import check


@pytest.fixture
def reviewer(project):
    return Api(make_member(project, "reviewer", Role.REVIEWER))


@pytest.fixture
def disputed(project, manager, ann, bob):
    manager.patch("projects/zoo/", overlap=2)
    images = [image_id(project, number) for number in range(2)]
    for image in images:
        ann.submit(image, "cat", "sun")
        bob.submit(image, "sun", negative=["cat"])
    return images


def test_a_decision_is_final_and_reaches_whoever_it_corrects(disputed, reviewer, ann, bob):
    [case, _] = reviewer.get("projects/zoo/review/")["results"]
    assert (case["tag"], case["votes"]) == (
        "cat",
        [{"user": "ann", "vote": "yes"}, {"user": "bob", "vote": "no"}],
    )
    reviewer.post(f"images/{case['image']}/decide/", positive=["cat"])
    assert reviewer.get("projects/zoo/review/")["waiting"]["disputed"] == 1
    assert ann.get("projects/zoo/feedback/")["corrections"] == []
    assert [each["tag"] for each in bob.get("projects/zoo/feedback/")["corrections"]] == ["cat"]
    ann.submit(case["image"], "sun", negative=["cat"])
    assert reviewer.get(f"images/{case['image']}/")["confidence"]["cat"] == 1
    assert reviewer.tags(case["image"]) == ["cat", "sun"]


def test_disputes_are_found_without_reading_other_results(disputed, project):
    if connection.vendor == "postgresql":  # which would read so small a table whole
        connection.cursor().execute("SET enable_seqscan = off")
    plan = review.waiting(project.pk, review.Queue.DISPUTED).explain()
    connection.close()
    assert "disputes" in plan


def test_the_page_works_by_keyboard(disputed, reviewer, ann, open_page, web):
    ann.post(f"images/{disputed[0]}/flag/", comment="Blurred")
    page = start(open_page(f"{web.url}/projects/zoo/review/", reviewer.user))
    expect(page.locator("#question")).to_have_text("Does it show “cat”?")
    check(page)
    for key, path in [("KeyN", "g/1.jpg"), ("KeyU", "g/0.jpg"), ("KeyY", "g/1.jpg")]:
        page.wait_for_timeout(250)
        page.keyboard.press(key)
        expect(page.locator("#picture img")).to_have_attribute("alt", path)
    page.keyboard.press("Digit2")
    expect(page.locator("#question")).to_have_text("ann: Blurred")
    # Enter on a queue's button opens that queue, and leaves the flag alone.
    for queue, question in [("disputed", "Does it show “cat”?"), ("flagged", "ann: Blurred")]:
        page.wait_for_timeout(250)
        page.locator(f"[data-action={queue}]").press("Enter")
        expect(page.locator("#question")).to_have_text(question)
    page.keyboard.press("KeyC")
    page.keyboard.type("Tag it anyway\n")
    page.wait_for_timeout(250)
    page.keyboard.press("Enter")
    expect(page.locator("#empty")).to_be_visible()
    is_saved(page)
    assert reviewer.tags(disputed[0]) == ["cat", "sun"]
    assert ann.get("projects/zoo/feedback/")["flags"][0]["reply"] == "Tag it anyway"


def test_the_model_points_out_a_wrong_and_a_missing_label(root):
    colours = list(COLOURS) * 30
    labels = {f"g/{number}.jpg": [colour] for number, colour in enumerate(colours)}
    files = {path: photo(colour) for path, [colour] in labels.items()}
    project = make_project(images=files, labels=labels | {"g/30.jpg": ["blue"]})
    train(root, project)
    assert root.get("projects/zoo/review/", queue="wrong")["searching"]
    run_jobs()
    for queue, tag in [("wrong", "blue"), ("missing", "red")]:
        first = root.get("projects/zoo/review/", queue=queue)["results"][0]
        assert (first["image"], first["tag"]) == (image_id(project, 30), tag)


def test_an_audit_is_blind_leaves_the_results_alone_and_measures_them(db, root):
    project = make_project(images=12)
    ann, bob = (Api(make_member(project, name)) for name in ("ann", "bob"))
    while image := ann.next(project):
        ann.submit(image, "cat", "dog", shown=["cat", "dog"])
    root.post("projects/zoo/audits/", size=12)
    assert ann.next(project) is None
    while image := bob.next(project):
        assert bob.suggest(image, "fused") == bob.tags(image) == []
        assert bob.get(f"images/{image}/preannotations/")["results"] == []
        assert not bob.submit(image, "cat", "sun", "sunset")["surplus"]
    assert root.tags(image_id(project, 0)) == ["cat", "dog"]
    [found] = root.get("projects/zoo/audits/")["results"]
    measures = "precision", "recall", "gain_where_suggested", "gain_where_not"
    assert [found[name]["value"] for name in measures] == pytest.approx(
        [1 / 2, 1 / 3, 1 / 3, -2 / 3]
    )
    assert (found["done"], found["precision"]["low"]) == (12, 0.5)


@pytest.mark.parametrize("size", [2, 12])
def test_an_audit_of_a_large_project_gets_its_size_of_finished_images(db, monkeypatch, size):
    project = make_project(images=30, labels={f"g/{n}.jpg": ["cat"] for n in range(0, 30, 2)})
    monkeypatch.setattr(audits, "TRIED_IDS", 20)
    sample = audits.start_audit(project, size, None).sample
    assert (
        sample.count() == sample.filter(image__finished=True, image__duty="audit").count() == size
    )


def test_feedback_follows_parents_merges_and_sweeps(project, manager, reviewer, ann):
    manager.post("projects/zoo/tags/", names=["animal"])
    manager.patch(f"projects/zoo/tags/{project.tags.get(name='cat').pk}/", parent="animal")
    images = [image_id(project, number) for number in range(4)]
    for image, tag in zip(images, ["cat", "cat", "sunset"], strict=False):
        ann.submit(image, tag)
    ann.post("projects/zoo/sweep/confirm/", tag="dog", yes=images[3:])
    manager.change("merge", tag="sunset", into="sun")
    reviewer.post(f"images/{images[0]}/decide/", positive=["animal"])  # as she implied
    reviewer.post(f"images/{images[1]}/decide/", negative=["animal"])
    reviewer.post(f"images/{images[2]}/decide/", negative=["sun"])
    reviewer.post(f"images/{images[3]}/decide/", positive=["sun"], negative=["dog"])
    told = [(c["image"], c["tag"]) for c in ann.get("projects/zoo/feedback/")["corrections"]]
    assert told == [(images[3], "dog"), (images[2], "sun"), (images[1], "animal")]


def test_an_audit_holds_no_tag_against_those_who_could_not_give_it(project, manager, ann, bob):
    image = image_id(project, 0)
    ann.submit(image, "cat")
    manager.post("projects/zoo/tags/", names=["grass"])
    manager.change("delete", filter={"state": "open"})
    manager.post("projects/zoo/audits/", size=1)
    bob.submit(bob.next(project), "cat", "grass")
    manager.post("projects/zoo/tags/", names=["animal"])
    manager.change("add_tag", tag="animal", filter={})
    [found] = manager.get("projects/zoo/audits/")["results"]
    assert (found["precision"]["value"], found["recall"]["value"]) == (1, 1)


def test_an_audit_gives_its_images_up(db, root):
    project = make_project(images=4, labels={f"g/{n}.jpg": ["cat"] for n in range(4)})
    first, ann = audits.start_audit(project, 4, None), Api(make_member(project, "ann"))
    ann.submit(ann.next(project), "cat")
    audits.stop_audit(first, None)
    assert audits.findings(first).done == 1
    second = audits.start_audit(project, 4, None)
    gold, reopened, _ = second.sample.values_list("image", flat=True)
    root.change("make_gold", filter={"id": [gold]})
    root.change("reopen", filter={"id": [reopened]})
    assert [len(root.paths(state=state)) for state in ("gold", "open")] == [1, 1]
    assert audits.findings(second).waiting == 1
