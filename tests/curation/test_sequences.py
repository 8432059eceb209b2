"""What must hold after any sequence of people's and managers' actions."""

import random
from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from django.db import transaction

from tagloom.annotations.results import derive_results, gold_images, results_of
from tagloom.dispatch.models import Lease
from tagloom.dispatch.recount import recount
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.models import Revision
from tagloom.quality.people import everyone, people
from tests.support.data import (
    Api,
    crowd,
    exported,
    image_id,
    import_labels,
    make_member,
    make_project,
)

TAGS = ["cat", "dog", "sun", "sunset"]
STEPS = 60


@pytest.fixture
def project(db):
    return make_project(images=5, consensus="majority", gold_share=0)


class Campaign:
    """Random calls, of which many are refused."""

    def __init__(self, project, manager, seed):
        self.project, self.manager, self.chance = project, manager, random.Random(seed)
        self.people, self.changes, self.table = crowd(project, 3), [], None
        self.ids = list(project.images.values_list("pk", flat=True))

    def some(self, choices):
        return self.chance.sample(choices, self.chance.randint(0, 2))

    def work(self):
        person, image = self.chance.choice(self.people), self.chance.choice(self.ids)
        tags, time = self.some(TAGS), {"active_ms": 1000 * self.chance.randint(1, 9)}
        swept = {"tag": self.chance.choice(TAGS), self.chance.choice(["yes", "no"]): [image]}
        path, body = self.chance.choice(
            [
                *[(f"images/{image}/submit/", {"positive": tags} | time)] * 3,
                ("projects/zoo/next/", {}),
                ("projects/zoo/sweep/", {"tag": swept["tag"]}),
                ("projects/zoo/sweep/confirm/", swept | time),
            ]
        )
        person.call("post", path, body)

    def change(self):
        tag, into = self.chance.sample(TAGS, 2)
        action = self.chance.choice(["add_tag", "remove_tag", "reopen", "make_gold", "delete"])
        chosen = {"action": action, "tag": tag, "filter": {"id": self.some(self.ids)}}
        body = self.chance.choice([*[chosen] * 5, {"action": "merge", "tag": tag, "into": into}])
        if made := self.manager.call("post", "projects/zoo/changes/", body).json().get("id"):
            self.changes.append(made)

    def undo(self):
        for change in self.chance.sample(self.changes, min(len(self.changes), 1)):
            self.manager.call("post", f"projects/zoo/changes/{change}/undo/")
            self.table = None  # its names may mean other tags now

    def rule(self):
        standing = self.chance.choice(["active", "active", "paused", "excluded"])
        username = self.chance.choice(self.people).user.username
        method, path, body = self.chance.choice(
            [
                *[("post", "standings/", {"username": username, "standing": standing})] * 3,
                *[("patch", "", {"overlap": self.chance.randint(1, 3)})] * 2,
                ("patch", "", {"status": self.chance.choice(["open", "open", "closed"])}),
                ("post", "purge-images/", {}),
            ]
        )
        self.manager.call(method, f"projects/zoo/{path}", body)

    def label(self):
        row = f"g/{self.chance.randrange(5)}.jpg,{'|'.join(self.some(TAGS))}"
        with suppress(ValidationError):  # its image has been deleted
            import_labels(self.project, table := f"file,tags\n{row}\n")
            self.table = table

    def owed(self):
        rows = people(self.project, everyone(self.project))
        return {pk: (row.submitted, row.active_seconds) for pk, row in rows.items()}

    def gold(self):
        return results_of(list(gold_images(self.project.pk).values_list("pk", flat=True)))


@pytest.mark.parametrize("seed", [0, 4, 15, 17, 20, 30])
def test_results_pay_and_gold_hold_and_the_work_can_be_finished(project, manager, seed):
    run = Campaign(project, manager, seed)
    for _ in range(STEPS):
        owed, gold = run.owed(), run.gold()
        step = run.chance.choice([*[run.work] * 5, run.change, run.undo, run.rule, run.label])
        step()
        assert step != run.work or run.gold() == gold
        for person, now in run.owed().items():
            assert all(map(int.__ge__, now, owed.get(person, (0, 0))))
        before = exported(project)
        with transaction.atomic():
            derive_results(Revision.lock(project.pk), run.ids)
        assert exported(project) == before
        if run.table:
            with suppress(ValidationError):
                import_labels(project, run.table)
            assert exported(project) == before

    manager.patch("projects/zoo/", status="open")
    Lease.objects.update(expires_at="2000-01-01T00:00Z")
    for number in range(3):
        newcomer = Api(make_member(project, f"newcomer{number}"))
        while image := newcomer.next(project):
            newcomer.submit(image)
    assert manager.paths(state="open") == []


def test_work_that_does_not_count_leaves_what_did(project, manager, ann, bob):
    swept, reopened = image_id(project, 0), image_id(project, 1)
    ann.post("projects/zoo/sweep/confirm/", tag="cat", yes=[swept])
    bob.submit(swept, "dog")
    assert ann.submit(swept, "sun")["surplus"]
    ann.submit(reopened, "cat")
    manager.change("reopen", filter={"id": [reopened]})
    manager.patch("projects/zoo/", status="closed")
    assert "closed" in ann.refusal(f"images/{reopened}/submit/", positive=["dog"])
    recount.work(project, Unwatched())
    assert [manager.tags(image) for image in (swept, reopened)] == [["cat", "dog"], ["cat"]]


def test_an_import_that_is_repeated_during_a_merge_does_not_outlast_it(project, manager):
    import_labels(project, table := "file,tags\ng/0.jpg,sunset\n")
    merge = manager.change("merge", tag="sunset", into="sun")
    import_labels(project, table)
    manager.undo(merge)
    assert manager.tags(image_id(project, 0)) == ["sunset"]
