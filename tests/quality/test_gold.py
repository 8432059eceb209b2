import random

import pytest
from playwright.sync_api import expect

from tagloom.annotations.models import Purpose, Submission
from tagloom.dispatch.checks import gold_share_for
from tagloom.quality.models import Agreement, Skill
from tagloom.suggestions.dataset import Dataset
from tests.support.data import image_id, make_project
from tests.support.pages import on_image, start, type_tag
from tests.support.training import run_jobs

TAGS = ["cat", "dog", "sun", "sunset", "sea", "sky", "tree", "boat"]
GOLD = 12


def truth(number):
    return TAGS[number % 4 :: 4]


@pytest.fixture
def project(db):
    random.seed(0)
    labels = {f"g/{number}.jpg": truth(number) for number in range(GOLD)}
    return make_project(images=60, tags=TAGS, labels=labels, gold_share=50)


@pytest.fixture(autouse=True)
def gold(manager):
    manager.change("make_gold", filter={"state": "finished"})


def work(person, project, answer, images=20):
    for _ in range(images):
        reply = person.call("post", "projects/zoo/next/")
        if reply.status_code != 200:
            return
        image = reply.json()["image"]
        person.submit(image["id"], *answer(int(image["path"][2:-4])), shown=TAGS)


def test_the_api_shows_gold_as_an_open_image_like_any_other(project, ann, manager):
    gold, plain = image_id(project, 0), image_id(project, 30)

    def seen(image):
        row = ann.get(f"images/{image}/")
        return {key: row[key] for key in ("state", "tags", "negative_tags", "confidence")}

    assert seen(gold) == seen(plain)
    assert ann.paths(tag="cat") == []
    assert "gold_share" not in ann.get("projects/zoo/")
    assert ann.post("projects/zoo/sweep/confirm/", tag="cat", no=[gold, plain]) == {"surplus": 0}
    replies = [ann.submit(image, "dog") | {"id": 0, "image": 0} for image in (gold, plain)]
    assert replies[0] == replies[1]
    assert seen(gold) == seen(plain)
    assert manager.tags(gold) == truth(0)


def test_gold_is_not_trained_on(project):
    assert len(Dataset.read(project).image_ids) == 0


@pytest.mark.parametrize(
    ("answer", "habit"),
    [(lambda _: TAGS, "accepts everything"), (lambda _: [], "refuses everything"), (truth, "")],
)
def test_gold_is_mixed_in_and_the_rule_pauses_those_who_do_not_look(
    project, ann, manager, answer, habit
):
    manager.patch("projects/zoo/", pause_suspects="everyone")
    work(ann, project, answer)
    assert Submission.objects.filter(purpose=Purpose.GOLD).count() >= 3
    [found] = [p for p in manager.get("projects/zoo/people/")["results"] if p["username"] == "ann"]
    assert (found["habit"], found["standing"]) == (habit, "paused" if habit else "active")
    manager.post("projects/zoo/standings/", username="ann", standing="active")
    work(ann, project, truth, 6)
    assert ann.next(project)


def test_those_who_prove_themselves_get_less_gold_where_others_see_their_images(project, ann, bob):
    project.gold_share, project.overlap = 12, 2
    assert gold_share_for(project, ann.user) == 36
    for number in range(6):
        ann.submit(image_id(project, number), *truth(number), shown=TAGS)
        bob.submit(image_id(project, number), truth(number)[0], shown=TAGS)
    assert [gold_share_for(project, each.user) for each in (ann, bob)] == [4, 12]
    project.overlap = 1
    assert gold_share_for(project, ann.user) == 12


@pytest.mark.parametrize("action", ["unmake_gold", "delete"])
def test_what_is_no_longer_gold_is_held_against_nobody(project, ann, manager, action):
    faulty = image_id(project, 0)
    ann.submit(faulty, "boat", shown=TAGS)
    manager.change(action, filter={"id": [faulty]})
    ann.submit(image_id(project, 1), *truth(1), shown=TAGS)
    record = Skill.objects.get().record
    assert (record["images"], record["false_alarms"]) == (1, 0)


def test_practice_comes_first_gives_feedback_and_cannot_be_mended(project, ann, bob, manager):
    manager.patch("projects/zoo/", practice_images=2)
    assert ann.submit(image_id(project, 40), "cat")["surplus"]
    first = ann.next(project)
    lesson = {"right": ["cat"], "missed": ["sea"], "wrong": ["boat"]}
    assert ann.submit(first, "cat", "boat")["lesson"] == lesson
    assert ann.submit(first, "cat", "sea")["lesson"] == lesson
    ann.submit(ann.next(project), *truth(1))
    assert ann.next(project) not in (None, first)

    work(bob, project, lambda _: ["boat"], 3)
    assert Submission.objects.filter(user=bob.user).count() == 2
    assert "on hold" in bob.refusal("projects/zoo/next/")


def test_a_managers_own_work_is_gold_at_any_overlap(project, manager):
    early, late = image_id(project, 20), image_id(project, 21)
    manager.submit(early, "cat")
    manager.change("make_gold", filter={"id": [early]})
    manager.patch("projects/zoo/", overlap=3)
    manager.submit(late, "dog")
    manager.change("make_gold", filter={"id": [late]})
    run_jobs()
    both = project.images.filter(pk__in=[early, late])
    assert list(both.values_list("duty", "finished")) == [("gold", True)] * 2
    manager.change("unmake_gold", filter={"id": [early, late]})
    assert list(both.values_list("duty", "finished")) == [("", False)] * 2


def test_the_workspace_teaches_after_each_practice_image(project, ann, manager, open_page, web):
    manager.patch("projects/zoo/", practice_images=2)
    page = start(open_page(f"{web.url}/projects/zoo/", ann.user))
    on_image(page, "g/0.jpg")
    type_tag(page, "cat")
    type_tag(page, "dog")
    page.keyboard.press("Enter")
    expect(page.locator("#lesson-lists dd")).to_have_text(["cat", "sea", "dog"])
    page.keyboard.press("Escape")
    on_image(page, "g/1.jpg")


@pytest.mark.parametrize(
    ("answer", "habit"),
    [
        (lambda number: [*truth(number), TAGS[(number + 1) % 4]], ""),
        (lambda number: truth(number + 1), "answers at random"),
        (lambda _: TAGS, "accepts everything"),
    ],
)
def test_someone_who_is_shown_nothing_is_judged_on_what_they_leave_out_too(
    project, ann, answer, habit
):
    for number in range(GOLD):
        ann.submit(image_id(project, number), *answer(number))
    assert Skill.objects.get().habit == habit


def test_a_habit_goes_with_its_evidence(project, ann, bob, manager):
    for number in range(6):
        for person in (ann, bob):
            person.submit(image_id(project, number), *TAGS, shown=TAGS)
    run_jobs()
    assert Agreement.objects.exists()
    suspects = Skill.objects.exclude(habit="").values_list("user__username", flat=True)
    manager.post("projects/zoo/standings/", username="ann", standing="active")
    run_jobs()
    assert list(suspects.all()) == ["bob"]
    manager.change("unmake_gold", filter={})
    run_jobs()
    assert not suspects.exists()
    assert not Agreement.objects.exists()
