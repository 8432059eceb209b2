from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from tagloom.annotations.drafts import current_answers
from tagloom.annotations.models import Answer, Sweep
from tagloom.dispatch import sweeps
from tagloom.dispatch.models import Claim
from tagloom.projects.models import Project, Role
from tagloom.projects.policy import fetch_project
from tagloom.projects.tags import change_tag
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.suggestions import sweeps as ranking
from tagloom.suggestions.sweeps import Order
from tests.support.data import COLOURS, Api, image_id, make_member, make_project, photo
from tests.support.training import run_jobs


def claim(api, tag="cat", order=Order.LIKELY):
    project, _ = fetch_project(api.user, "zoo")
    return sweeps.claim_page(
        project, api.user, Role.ANNOTATOR, project.tags.get(name=tag).pk, order
    )


def confirm(api, values, message_id=None, *, tag="cat", source="swept"):
    project, _ = fetch_project(api.user, "zoo")
    tag_id = project.tags.get(name=tag).pk
    return sweeps.confirm(
        project.pk,
        api.user,
        Role.ANNOTATOR,
        tag_id,
        values,
        source=source,
        message_id=message_id or uuid4(),
    )


def draft(api, image):
    tags = current_vocabulary(Project.objects.get().pk)
    answers = current_answers(image, api.user, tags.rules)
    return {tags.names_by_id[tag]: value for tag, value in answers.items()}


def test_a_page_has_finished_images_too_but_none_that_is_answered_leased_or_skipped(
    project, ann, bob
):
    ids = [image_id(project, number) for number in range(8)]
    bob.submit(ids[0], "dog")
    bob.submit(ids[1], negative=["cat"])
    assert bob.next(project) == ids[2]
    ann.post(f"images/{ids[3]}/skip/")
    assert list(claim(ann)) == [ids[0], *ids[4:]]


def test_people_who_sweep_at_once_get_different_images(db, monkeypatch):
    monkeypatch.setattr(sweeps, "PAGE", 5)
    project = make_project(images=20)
    people = [Api(make_member(project, f"person{number}")) for number in range(4)]

    def page(person):
        try:
            return list(claim(person))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len({each for ids in pool.map(page, people) for each in ids}) == 20
    assert len(claim(people[0], "dog")) == 5


def test_swept_answers_count_at_once_and_leave_the_image_open_and_unseen(
    project, ann, bob, manager
):
    image, message_id = image_id(project, 0), uuid4()
    for _ in range(2):
        confirm(ann, {image: True}, message_id)
    assert Answer.objects.values_list("source", "value").get() == ("swept", True)
    assert (manager.tags(image), ann.tags(image), bob.tags(image)) == (["cat"], ["cat"], [])
    assert bob.get("projects/zoo/images/", tag="cat")["results"] == []
    assert bob.next(project) == image
    bob.submit(image, "dog")
    assert (manager.tags(image), bob.tags(image)) == (["cat", "dog"], ["dog"])
    bob.submit(image, "dog", negative=["cat"])
    assert manager.tags(image) == ["dog"]


def test_a_person_can_take_back_what_they_swept(project, ann, manager):
    image = image_id(project, 0)
    confirm(ann, {image: True})
    ann.submit(image, "dog")
    assert manager.tags(image) == ["dog"]


def test_an_answer_that_comes_too_late_is_neither_counted_nor_left_in_the_draft(
    project, ann, bob, manager
):
    first, second, *_ = claim(ann)
    Claim.objects.update(expires_at=timezone.now())
    claim(bob)
    confirm(bob, {first: False})
    assert confirm(ann, {first: True, second: True}).answers == 2
    assert manager.tags(first) == manager.tags(second) == []
    assert draft(ann, first) == draft(ann, second) == {}
    assert Sweep.objects.filter(user=ann.user).exists()  # which credits her time


def test_a_page_can_be_mended_after_its_images_have_been_given_out(project, ann, bob, manager):
    first, second, third, *_ = claim(ann)
    confirm(ann, {first: True, second: False, third: True})
    assert bob.next(project) == first
    bob.submit(third, negative=["cat"])
    assert not confirm(ann, {first: False, second: True, third: True}).answers
    assert [manager.tags(each) for each in (first, second, third)] == [[], ["cat"], []]


def test_a_page_can_be_mended_after_its_tag_has_been_merged(project, ann, manager):
    image = image_id(project, 0)
    confirm(ann, {image: True}, tag="dog")
    manager.change("merge", tag="dog", into="cat")
    run_jobs()
    assert not confirm(ann, {image: False}).answers
    assert (manager.tags(image), draft(ann, image)) == ([], {"cat": False})


def test_a_range_changes_ones_own_answer_unless_that_did_not_count(project, ann, bob, manager):
    own, late = image_id(project, 0), image_id(project, 1)
    for person, image in [(ann, own), (bob, late), (ann, late)]:
        person.submit(image, negative=["cat"])
    assert confirm(ann, {own: True, late: True}, source="range").answers == 1
    assert (manager.tags(own), draft(ann, own)) == (["cat"], {"cat": True})
    assert (manager.tags(late), draft(ann, late)) == ([], {"cat": False})


def test_a_refusal_names_its_cause(project, ann, bob, manager):
    leased, own = bob.next(project), image_id(project, 7)
    assert "someone else" in confirm(ann, {leased: True, own: True}).why
    manager.patch("projects/zoo/", status="paused")
    assert "paused" in confirm(ann, {own: False}).why
    assert manager.tags(own) == ["cat"]


@pytest.mark.parametrize("earlier", ["sun", "sunset"])
def test_a_swept_yes_takes_back_the_own_yes_that_it_excludes(project, ann, manager, earlier):
    change_tag(project.tags.get(name="sunset"), parent="sun")
    manager.post("projects/zoo/tag-groups/", name="one", exclusive=True, tags=["cat", "sun"])
    first, second = image_id(project, 0), image_id(project, 1)
    confirm(ann, {first: True, second: True}, tag=earlier)
    confirm(ann, {first: True, second: False})
    assert (manager.tags(first), draft(ann, first)) == (["cat"], {"cat": True})
    assert draft(ann, second) == {earlier: True, "cat": False}


def test_a_large_project_is_swept_pool_by_pool(db, monkeypatch):
    monkeypatch.setattr(ranking, "POOL", 4)
    project = make_project(images=10)
    run_jobs()
    project, tag_id = Project.objects.get(), project.tags.first().pk
    turns = range(0, 4 * ranking.PAGES_A_POOL, ranking.PAGES_A_POOL)
    pools = [sorted(dict(ranking.ranked_images(project, tag_id, Order.LIKELY, n))) for n in turns]
    ids = sorted(project.images.values_list("pk", flat=True))
    assert pools == [ids[:4], ids[4:8], ids[8:], ids[:4]]


@pytest.mark.parametrize("pool", [20_000, 45])
def test_the_next_page_is_ranked_with_what_was_just_learned(db, monkeypatch, pool):
    monkeypatch.setattr(sweeps, "PAGE", 6)
    monkeypatch.setattr(ranking, "POOL", pool)
    project = make_project(images={f"g/{n}.jpg": photo(list(COLOURS)[n % 3]) for n in range(90)})
    run_jobs()
    ann, blue = Api(make_member(project, "ann")), {image_id(project, n) for n in range(2, 90, 3)}
    confirm(ann, {image_id(project, n): n % 3 == 2 for n in range(6)})
    likely = claim(ann)
    assert likely.keys() <= blue
    assert min(likely.values()) > 0.5
    doubt = [
        max(abs(p - 0.5) for p in page.values())
        for page in (claim(ann, order=Order.UNCERTAIN), likely)
    ]
    assert doubt[0] < doubt[1]
