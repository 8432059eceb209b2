"""A change of the rules counts only the images that it concerns, and must miss none."""

import random

import pytest

from tagloom.annotations.results import derive_results, full_results
from tagloom.dispatch import recount as recounting
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.models import Role
from tests.support.data import Api, crowd, image_id, make_member, make_project

TAGS = [f"tag{number}" for number in range(12)]


def outcome(project):
    states = list(project.images.order_by("pk").values_list("pk", "finished", "submitted"))
    return states, full_results([pk for pk, *_ in states])


@pytest.mark.parametrize("seed", range(3))
def test_after_any_change_a_full_recount_finds_nothing_to_do(db, seed):
    chance = random.Random(seed)
    project = make_project(images=20, tags=TAGS, overlap=3, adaptive=bool(seed % 2))
    manager, people = Api(make_member(project, "owner", Role.MANAGER)), crowd(project, 5)
    images = list(project.images.values_list("pk", flat=True))
    for image in images:
        near = chance.sample(TAGS, 2)
        for person in chance.sample(people[1:], chance.randrange(4)):
            no = chance.sample(near, chance.randrange(2))
            yes = [tag for tag in near if tag not in no and chance.random() < 0.6]
            person.submit(image, *yes, negative=no, shown=chance.sample(TAGS, 6))
    for image in chance.sample(images, 4):
        people[0].post("projects/zoo/sweep/confirm/", tag=chance.choice(TAGS), yes=[image])
        manager.post(f"images/{chance.choice(images)}/decide/", positive=[chance.choice(TAGS)])

    def call(method, path, **body):
        return manager.call(method, f"projects/zoo/{path}", body).status_code < 300

    def any_of(rows):
        return chance.choice([*rows.order_by("pk").values_list("pk", flat=True)] or [0])

    steps = [
        lambda a, b: call("post", "changes/", action="merge", tag=a, into=b),
        lambda a, b: call("post", "changes/", action="retire", tag=a),
        lambda a, b: call("post", f"changes/{any_of(project.changes)}/undo/"),
        *[lambda a, b: call("patch", f"tags/{any_of(project.tags)}/", parent=a)] * 3,
        lambda a, b: call("patch", f"tags/{any_of(project.tags)}/", parent=None),
        lambda a, b: call("post", "tag-groups/", name=a, tags=[a, b]),
        lambda a, b: call("delete", f"tag-groups/{any_of(project.tag_groups)}/"),
        lambda a, b: call(
            "post",
            "standings/",
            username=chance.choice(people).user.username,
            standing=chance.choice(["active", "paused", "excluded"]),
        ),
    ]
    changed, before = 0, outcome(project)
    for step in chance.choices(steps, k=40):
        if step(*chance.sample(TAGS, 2)):
            narrow = outcome(project)
            recounting.recount.work(project, Unwatched())
            assert outcome(project) == narrow
            changed, before = changed + (narrow != before), narrow
    assert changed > 5


def test_only_the_images_concerned_are_counted(project, manager, ann, bob, monkeypatch):
    ids, counted = [image_id(project, number) for number in range(3)], []
    ann.submit(ids[0], "sunset")
    ann.submit(ids[1], "sun")
    bob.submit(ids[2], "cat")

    def derive(revision, image_ids):
        counted.append(sorted(image_ids))
        derive_results(revision, image_ids)

    monkeypatch.setattr(recounting, "derive_results", derive)
    manager.patch(f"projects/zoo/tags/{project.tags.get(name='sunset').pk}/", parent="sun")
    group = manager.post("projects/zoo/tag-groups/", name="pet", tags=["cat", "dog"])
    manager.patch(f"projects/zoo/tag-groups/{group['id']}/", name="animal")
    manager.post("projects/zoo/standings/", username="ann", standing="excluded")
    assert counted == [ids[:1], ids[2:], ids[:2]]
