import pytest
from playwright.sync_api import expect
from scipy import stats

from tagloom.studies.models import QUESTIONS, Block
from tests.support.data import crowd, make_project
from tests.support.pages import on_image, start

TAGS = [f"tag {number}" for number in range(8)]


@pytest.fixture
def project(db):
    return make_project(images=40, tags=TAGS)


def start_study(manager, *methods):
    return manager.post("projects/zoo/studies/", name="Trial", methods=methods, minutes=1)["id"]


def take_part(person, project, skill):
    """A simulated participant, who is faster and happier with suggestions."""
    for _ in range(2):
        image = person.next(project)
        helped = bool(offered := person.suggest(image, None))
        assert not any(each["reason"] for each in offered)
        person.submit(image, *TAGS[: 5 + skill % 3 if helped else 1 + skill % 2], active_ms=60_000)
        assert "Please rate" in person.refusal("projects/zoo/next/")
        person.post("projects/zoo/ratings/", **dict.fromkeys(QUESTIONS, 5 if helped else 2))


def test_the_report_has_scipys_statistics_and_says_when_there_are_too_few(project, manager, client):
    study, people = start_study(manager, "none", "fused"), crowd(project, 6)
    for skill, person in enumerate(people[:2]):
        take_part(person, project, skill)
    client.force_login(manager.user)
    assert "too few people" in client.get(f"/admin/project/zoo/studies/{study}/").text
    assert not any(
        c["significant"] for c in manager.get(f"projects/zoo/studies/{study}/")["comparisons"]
    )
    for skill, person in enumerate(people[2:], 2):
        take_part(person, project, skill)

    report = manager.get(f"projects/zoo/studies/{study}/")
    fast, slow = [60 * (5 + n % 3) for n in range(6)], [60 * (1 + n % 2) for n in range(6)]
    assert [each["tags_per_hour"] for each in report["methods"]] == [360, 90]
    assert report["methods"][0]["low"] == pytest.approx(360 - 2.5706 * stats.sem(fast), abs=0.01)
    speed, rating = report["comparisons"][:2]
    assert speed["p"] == pytest.approx(stats.ttest_rel(fast, slow).pvalue)
    assert rating["p"] == pytest.approx(stats.mannwhitneyu([5] * 6, [2] * 6).pvalue)
    assert report["conclusive"] == speed["significant"] is True
    assert len(client.get(f"/admin/project/zoo/studies/{study}/blocks.csv").text.splitlines()) == 13
    assert people[0].next(project)  # they go on as usual
    manager.post("projects/zoo/standings/", username="person0", standing="excluded")
    assert manager.get(f"projects/zoo/studies/{study}/")["people"] == 5


def test_the_order_is_random_and_a_participant_cannot_choose(project, manager):
    start_study(manager, "none", "rbm", "local", "fused")
    for person in crowd(project, 12):
        image = person.next(project)
    assert len(set(Block.objects.filter(position=0).values_list("method"))) > 1
    assert "cannot choose" in person.refusal(f"images/{image}/suggest/", method="fused")
    assert person.get(f"images/{image}/preannotations/")["results"] == []


def test_the_pages_lead_from_a_sweep_through_the_questions_to_images(
    project, manager, ann, open_page, web
):
    start_study(manager, "none", "sweep")
    ann.call("post", "projects/zoo/next/")
    for position, method in enumerate(["sweep", "none"]):
        Block.objects.filter(position=position).update(method=method)
    page = open_page(f"{web.url}/projects/zoo/", ann.user)
    page.wait_for_url("**/sweep/")
    ann.post(
        "projects/zoo/sweep/confirm/", tag="tag 0", no=[project.images.last().pk], active_ms=60_000
    )
    page.goto(f"{web.url}/projects/zoo/sweep/?tag=tag 0")
    expect(page.get_by_role("heading", name="How was way 1 of 2?")).to_be_visible()
    for scale in page.get_by_role("group").all():
        scale.get_by_label("4").check()
    page.get_by_role("button", name="Go on").click()
    on_image(start(page), "g/0.jpg")
    assert Block.objects.get(method="sweep").noes == 1
