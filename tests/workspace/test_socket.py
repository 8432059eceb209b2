import json
from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import Http404
from django.utils import timezone
from websockets import ConnectionClosed, InvalidStatus

from tagloom.annotations.models import Answer, Submission
from tagloom.dispatch.models import Lease
from tagloom.galleries.models import Image
from tagloom.projects.members import remove_member
from tagloom.projects.models import Project, Revision
from tagloom.projects.tags import add_tags, change_tag
from tagloom.workspace.credentials import NO_ACCESS, SIGNED_OUT
from tagloom.workspace.desk import Desk
from tagloom.workspace.messages.tagging import answer_all
from tagloom.workspace.watcher import News
from tests.support.data import image_id, make_member, make_project
from tests.support.processes import wait_until
from tests.support.sockets import Socket
from tests.support.training import run_jobs


@pytest.fixture
def connect(web, project):
    sockets = []

    def connected(user, **options):
        sockets.append(Socket(web, user, project, **options))
        return sockets[-1]

    yield connected
    for socket in sockets:
        socket.connection.close()


@pytest.fixture
def socket(connect, ann):
    return connect(ann.user)


@pytest.fixture
def image(socket):
    return socket.send("next")["screen"]["image"]["id"]


def close_code(action):
    with pytest.raises(ConnectionClosed) as closed:
        action()
    return closed.value.rcvd.code


def test_an_answer_is_stored_before_its_reply_brings_fresh_suggestions(socket, image):
    reply = socket.answer(image, "cat", False, "local")
    assert Answer.objects.values_list("tag__name", "value", "source").get() == (
        "cat",
        False,
        "local",
    )
    assert {each["tag"] for each in reply["suggestions"]} == {"dog", "sun", "sunset"}


def test_a_draft_is_restored_but_counts_only_when_submitted(connect, socket, image, ann, manager):
    for tag, value in [("cat", True), ("dog", True), ("dog", False), ("sun", True), ("sun", None)]:
        socket.answer(image, tag, value)
    assert manager.tags(image) == []
    screen = connect(ann.user).send("next")["screen"]
    assert screen["answers"] == [{"tag": "cat", "value": True}, {"tag": "dog", "value": False}]
    socket.send("submit", image=image)
    assert manager.tags(image) == ["cat"]
    assert Answer.objects.count() == 5


@pytest.mark.parametrize(("overlap", "noted"), [(1, 0), (2, 1)])
def test_a_submit_notes_the_models_odds_where_votes_decide(socket, image, manager, overlap, noted):
    manager.patch("projects/zoo/", overlap=overlap)
    socket.send("submit", image=image, shown=["cat", "since renamed"])
    assert len(Submission.objects.get().odds) == noted


def test_going_back_changes_the_results_only_with_another_submit(socket, image, manager):
    socket.answer(image, "cat")
    socket.send("submit", image=image)
    second = socket.send("next")["screen"]["image"]["id"]
    assert socket.send("back", image=second)["screen"]["image"]["id"] == image
    socket.answer(image, "cat", None)
    socket.answer(image, "dog")
    assert manager.tags(image) == ["cat"]
    socket.send("submit", image=image)
    assert manager.tags(image) == ["dog"]
    assert socket.send("back", image=image)["detail"] == "There is no earlier image of yours."


def test_messages_that_are_sent_again_are_stored_once(socket, image, manager):
    yes, no = uuid4().hex, uuid4().hex
    for _ in range(2):
        socket.answer(image, "cat", True, id=yes)
        socket.answer(image, "cat", False, id=no)
        socket.send("submit", image=image, active_ms=900)
    assert (Answer.objects.count(), Submission.objects.get().active_ms) == (2, 900)
    assert manager.get(f"images/{image}/")["negative_tags"] == ["cat"]


def answered_at_once(project, messages):
    """The project's lock is held until every answer waits, so that they share a batch."""
    with transaction.atomic():
        Revision.lock(project.pk)
        for socket, image, tag in messages:
            changes = [{"tag": tag, "value": True, "source": "typed"}]
            message = {"type": "answer", "id": uuid4().hex, "image": image, "changes": changes}
            socket.connection.send(json.dumps(message))
        for socket, *_ in messages:
            assert socket.connection.ping().wait(20)
    return [socket.receive("reply", "error") for socket, *_ in messages]


@pytest.mark.parametrize("fault", [None, "tag", "image"])
def test_answers_that_wait_together_each_get_their_own_reply(connect, project, fault):
    people = [make_member(project, f"person-{number}") for number in range(12)]
    tags = ["cat", "dog", "sun", "sunset"]
    good = [(each, image_id(project, n % 5), tags[n % 4]) for n, each in enumerate(people)]
    messages = [(connect(person), image, tag) for person, image, tag in good]
    if fault:
        image = make_project("other", 1).images.get().pk if fault == "image" else good[0][1]
        messages.append((connect(people[0]), image, "owl" if fault == "tag" else "dog"))
    for socket, *_ in messages:
        socket.receive("vocabulary")
    replies = answered_at_once(project, messages)
    assert [each["type"] for each in replies] == ["reply"] * 12 + ["error"] * bool(fault)
    for (_, _, tag), reply in zip(good, replies, strict=False):
        assert {each["tag"] for each in reply["suggestions"]} == set(tags) - {tag}
    stored = Answer.objects.order_by("user").values_list("user", "image", "tag__name")
    assert list(stored) == [(person.pk, image, tag) for person, image, tag in good]


def test_a_batch_takes_the_queries_of_a_pair_and_checks_everyone(
    project, django_assert_max_num_queries
):
    desks = [Desk(make_member(project, f"person-{number}"), project.slug) for number in range(9)]
    image = image_id(project, 0)

    def bodies():
        changes = {"cat": (True, "typed")}
        return [(desk, {"id": uuid4(), "image": image, "changes": changes}) for desk in desks]

    twice = bodies()
    answer_all([*twice, twice[0]])  # as from two tabs
    assert Answer.objects.count() == 9
    with django_assert_max_num_queries(10):
        answer_all(bodies())
    remove_member(project, desks[4].user)
    with pytest.raises(Http404):
        answer_all(bodies())
    assert Answer.objects.count() == 18


def test_a_screen_that_is_newer_than_a_change_is_not_sent_again(socket, image):
    socket.answer(image, "cat")
    socket.send("submit", image=image)
    second = socket.send("next")["screen"]["image"]["id"]
    fetched = Image.objects.select_related("project__revision").get(pk=second)
    revision, place = fetched.project.revision, (fetched.gallery_id, fetched.position - 1)
    assert not News(False, revision, False, {place: revision.results}).concerns(fetched)
    assert News(False, revision, False, {place: revision.results + 1}).concerns(fetched)


def test_the_screen_says_when_the_picture_has_not_been_seen(socket, image):
    assert socket.send("open", image=image)["screen"]["mode"] == "unseen"
    run_jobs()
    assert socket.send("open", image=image)["screen"]["mode"] == ""


def test_a_few_images_can_be_leased_ahead_and_no_more(socket, image, ann, project):
    holding = [image]
    while screen := socket.send("next", holding=holding)["screen"]:
        holding.append(screen["image"]["id"])
    assert holding == [image_id(project, number) for number in range(3)]
    assert ann.next(project) == image


def test_activity_renews_the_lease(socket, image):
    for act in (lambda: socket.answer(image, "cat"), lambda: socket.send("active", image=image)):
        Lease.objects.update(expires_at=timezone.now())
        act()
        assert (Lease.objects.get().expires_at - timezone.now()).total_seconds() > 500


def test_a_new_tag_reaches_the_others_unless_the_vocabulary_is_closed(connect, socket, image, bob):
    other = connect(bob.user)
    assert ["owl", "", []] not in other.receive("vocabulary")["tags"]
    socket.answer(image, "owl", create=True)
    assert ["owl", "", []] in other.receive("vocabulary")["tags"]
    Project.objects.update(open_vocabulary=False)
    assert "closed" in socket.answer(image, "bat", create=True)["detail"]


def test_only_a_tag_that_changes_refreshes_the_workspace(socket, image, project, manager):
    def refreshed():
        return [each["tag"] for each in socket.receive("refresh")["screen"]["answers"]]

    socket.answer(image, "dog")
    add_tags(project, ["owl"], None)
    socket.receive("vocabulary")
    with pytest.raises(TimeoutError):
        socket.receive("refresh", seconds=1)
    change_tag(project.tags.get(name="dog"), name="hound")
    assert refreshed() == ["hound"]
    retirement = manager.change("retire", tag="hound")
    assert refreshed() == []
    manager.undo(retirement)
    assert ["hound"] in (refreshed() for _ in range(3))


@pytest.mark.parametrize(("gone", "cause"), [("dog", "has been retired"), ("owl", "is not a tag")])
def test_a_tag_that_has_gone_does_not_cost_the_others(socket, image, manager, gone, cause):
    manager.change("retire", tag="dog")
    changes = [{"tag": tag, "value": True, "source": "copied"} for tag in (gone, "cat")]
    assert f"“{gone}” {cause}" in socket.send("answer", image=image, changes=changes)["detail"]
    socket.send("submit", image=image)
    assert manager.tags(image) == ["cat"]


def test_a_submit_that_does_not_count_says_why(socket, project, bob, manager):
    taken, free = image_id(project, 0), image_id(project, 1)
    bob.submit(taken)
    reply = socket.send("submit", image=taken)
    assert ("Someone else" in reply["detail"], "stopped" in reply) == (True, False)
    manager.patch("projects/zoo/", status="paused")
    reply = socket.send("submit", image=free)
    assert ("paused" in reply["detail"], reply["stopped"]) == (True, True)


def test_a_tagged_neighbour_refreshes_the_workspace_and_drafts_stay_private(
    connect, socket, image, project, bob
):
    connect(bob.user).answer(image_id(project, 2), "sun")
    bob.submit(image_id(project, 1), "dog")
    screen = socket.receive("refresh")["screen"]
    assert {each["offset"]: each["tags"] for each in screen["neighbours"]} == {
        1: ["dog"],
        2: [],
        3: [],
    }
    assert screen["suggestions"][0]["tag"] == "dog"


def test_a_new_model_refreshes_the_workspace(socket, image, project, bob):
    Project.objects.update(rbm_threshold=2, suggestion_method="rbm")
    for number in (6, 7):
        bob.submit(image_id(project, number), "sunset")
    run_jobs()
    while (best := socket.receive("refresh")["screen"]["suggestions"][0])["source"] != "rbm":
        pass  # reading the tags' names refreshes it too
    assert best["tag"] == "sunset"


def test_malformed_messages_get_a_clear_error_and_change_nothing(socket, image, project):
    good = {"type": "answer", "id": uuid4().hex, "image": image}
    cat = {"tag": "cat", "value": True, "source": "typed"}
    good["changes"] = [cat]
    cases = {
        "not valid JSON": b"\xff",
        "type is one of": "[]",
        "whose type": json.dumps(good | {"type": ["answer"]}),
        "id: ": json.dumps(good | {"id": {}}),
        "image: ": json.dumps(good | {"image": "x"}),
        "no such image": json.dumps(good | {"image": 2**63}),
        "a source out of": json.dumps(good | {"changes": [cat | {"source": "imported"}]}),
        "changes: ": json.dumps(good | {"changes": [cat | {"value": 1}]}),
        "“owl” is not": json.dumps(good | {"changes": [cat | {"tag": "owl"}]}),
        "cannot be empty": json.dumps(good | {"create": True, "changes": [cat | {"tag": ""}]}),
    }
    for cause, message in cases.items():
        socket.connection.send(message)
        assert cause in socket.receive("reply", "error")["detail"]
    assert (Answer.objects.count(), project.tags.count()) == (0, 4)
    assert socket.answer(image, "cat")["type"] == "reply"


def test_another_projects_image_is_out_of_reach(socket):
    foreign = make_project("other", 1).images.get().pk
    for kind in ("open", "submit", "skip", "flag", "frames"):
        assert "no such image" in socket.send(kind, image=foreign, comment="?")["detail"]
    assert "no such image" in socket.answer(foreign, "cat")["detail"]
    assert (
        "not in the project"
        in socket.send("confirm", tag="cat", yes=[foreign], source="swept")["detail"]
    )


def test_strangers_outsiders_and_other_sites_are_turned_away(connect, ann):
    outsider = make_member(make_project("other", 0), "outsider")
    assert close_code(lambda: connect(None).receive("vocabulary")) == SIGNED_OUT
    assert close_code(lambda: connect(outsider).receive("vocabulary")) == NO_ACCESS
    with pytest.raises(InvalidStatus):
        connect(ann.user, origin="http://127.0.0.1:1")


def test_a_removed_member_is_stopped_at_once(socket, image, project, ann):
    remove_member(project, ann.user)
    assert close_code(lambda: socket.answer(image, "cat")) == NO_ACCESS
    assert not Answer.objects.exists()


def test_signing_out_ends_the_socket(socket, image):
    Session.objects.all().delete()
    assert (
        close_code(lambda: wait_until(lambda: not socket.send("active", image=image))) == SIGNED_OUT
    )


def test_an_idle_socket_is_closed_when_its_token_is_revoked_or_its_member_removed(
    connect, project, ann, bob
):
    by_token, by_session = connect(None, token=ann.token.secret), connect(bob.user)
    assert by_token.send("next")["screen"]
    assert by_session.send("next")["screen"]
    ann.token.delete()
    remove_member(project, bob.user)
    assert close_code(lambda: by_token.receive("never")) == SIGNED_OUT
    assert close_code(lambda: by_session.receive("never")) == NO_ACCESS
