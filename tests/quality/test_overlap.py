import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tagloom.annotations.models import ResultingTag, Submission, Weighing
from tagloom.annotations.results import full_results
from tagloom.dispatch.recount import recount
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.models import Project
from tagloom.quality import weighing
from tests.support.data import COLOURS, crowd, exported, image_id, import_files, make_project, photo
from tests.support.training import run_jobs, train


@pytest.fixture
def project(db):
    return make_project(overlap=3)


def test_a_crowd_in_real_threads_fills_every_place_exactly_once(db):
    project = make_project(images=20, overlap=3)

    def work(person):
        done = []
        while image := person.next(project):
            assert not person.submit(image, "cat")["surplus"]
            done.append((image, person))
        connection.close()
        return done

    with ThreadPoolExecutor(6) as pool:
        handed_out = [each for done in pool.map(work, crowd(project, 6)) for each in done]
    assert len(set(handed_out)) == len(handed_out)
    assert Counter(image for image, _ in handed_out) == {
        each.pk: 3 for each in project.images.all()
    }
    assert not project.images.filter(finished=False).exists()


@pytest.mark.parametrize("consensus", ["weighted", "majority"])
def test_the_votes_decide_and_silence_is_nobodys_no(project, manager, consensus):
    manager.patch("projects/zoo/", consensus=consensus)
    image, (a, b, c) = image_id(project, 0), crowd(project, 3)
    a.submit(image, "cat", "dog", "sun")
    b.submit(image, "cat", "dog", negative=["sunset"])
    assert manager.get(f"images/{image}/")["state"] == "open"
    c.submit(image, "cat")
    shown = manager.get(f"images/{image}/")
    assert (shown["state"], shown["tags"], shown["negative_tags"]) == (
        "finished",
        ["cat", "dog"],
        ["sunset"],
    )
    assert shown["confidence"]["cat"] > shown["confidence"]["dog"] > 0.5


def test_passing_a_tag_over_counts_more_than_never_seeing_it(project, manager):
    a, b = crowd(project, 2)
    for number, shown in enumerate([["cat"], []]):
        a.submit(image_id(project, number), "cat")
        b.submit(image_id(project, number), shown=shown)
    passed, unseen = (manager.get(f"images/{image_id(project, n)}/")["confidence"] for n in (0, 1))
    assert passed["cat"] < unseen["cat"]


def test_nobody_sees_the_others_answers_to_an_open_image_or_to_their_own(project):
    image, (a, b, c, outsider) = image_id(project, 0), crowd(project, 4)
    a.submit(image, "cat")
    assert (b.tags(image), b.paths(tag="cat")) == ([], [])
    b.submit(image, "dog")
    c.submit(image, "cat")
    assert (b.tags(image), b.paths(tag="cat"), b.paths(tag="dog")) == (["dog"], [], ["g/0.jpg"])
    assert outsider.tags(image) == ["cat"]
    assert "may filter only" in b.refusal("projects/zoo/images/", "get", state="disputed")


def test_adaptive_overlap_asks_a_third_person_only_about_what_is_in_doubt(db):
    names = [f"tag {number}" for number in range(60)]
    project = make_project(images=2, tags=names, overlap=5, adaptive=True)
    a, b, c = crowd(project, 3)
    agreed, disputed = image_id(project, 0), image_id(project, 1)
    assert a.next(project) == b.next(project) == agreed != c.next(project)
    c.post(f"images/{disputed}/skip/")
    for person in (a, b):
        person.submit(agreed, "tag 0")
    a.submit(disputed, "tag 59")
    b.submit(disputed, negative=["tag 59"])
    assert list(project.images.filter(finished=False).values_list("pk", flat=True)) == [disputed]

    offered = c.suggest(disputed, None)
    assert "tag 59" in [each["tag"] for each in offered]
    assert [each["score"] for each in offered] == sorted(
        (e["score"] for e in offered), reverse=True
    )
    c.submit(disputed, "tag 59")
    assert not project.images.filter(finished=False).exists()


def test_one_doubtful_tag_among_sure_ones_goes_to_review_unless_more_certainty_is_asked(root):
    project = make_project(images=1, overlap=5, adaptive=True)
    image, (a, b) = image_id(project, 0), crowd(project, 2)
    a.submit(image, "cat", "dog", "sun", "sunset")
    b.submit(image, "cat", "dog", "sun", negative=["sunset"])
    assert root.get(f"images/{image}/")["state"] == "finished"
    assert [case["tag"] for case in root.get("projects/zoo/review/")["results"]] == ["sunset"]
    root.patch("projects/zoo/", certainty=95)
    assert root.get(f"images/{image}/")["state"] == "open"


def test_surplus_counts_once_its_image_is_in_doubt_again(root):
    project = make_project(images=1, overlap=3, adaptive=True)
    image, (a, b, c) = image_id(project, 0), crowd(project, 3)
    assert [each.submit(image, "cat")["surplus"] for each in (a, b, c)] == [False, False, True]
    b.submit(image, negative=["cat"])
    shown = root.get(f"images/{image}/")
    assert (shown["state"], shown["tags"]) == ("finished", ["cat"])


def test_the_model_breaks_ties_and_never_overrules_people_who_agree(root):
    colours = list(COLOURS)
    paths = {f"g/{number}.jpg": colours[number % 3] for number in range(42)}
    labels = {path: [colour] for path, colour in list(paths.items())[:30]}
    files = {path: photo(colour) for path, colour in paths.items()}
    project = make_project(images=files, labels=labels, overlap=2)
    train(root, project)
    a, b = crowd(project, 2)
    *taught, first, second, agreed = (image_id(project, number) for number in range(30, 42))
    for number, image in enumerate(taught):
        for person in (a, b):
            person.submit(image, colours[number % 3], shown=colours)
    train(root, project)
    many = [{"image": each, "positive": ["red"], "shown": colours} for each in (first, second)]
    a.post("projects/zoo/submissions/", submissions=many)
    for image in (first, second):
        b.submit(image, "green", shown=colours)
    for person in (a, b):
        person.submit(agreed, "red", shown=colours)
    assert [root.tags(each) for each in (first, second, agreed)] == [["red"], ["green"], ["red"]]


def test_a_submit_counts_only_its_own_image(project):
    a, b = crowd(project, 2)
    own, *others = project.images.values_list("pk", flat=True)
    for image in (own, *others):
        a.submit(image, "cat")
    ResultingTag.objects.update(confidence=0.5)  # counting an image again would mend this
    rest = project.images.filter(pk__in=others).values()
    before = list(rest.all())
    b.submit(own, "cat")
    assert [each.image_id for each in ResultingTag.objects.exclude(confidence=0.5)] == [own]
    assert list(rest) == before


def test_a_decision_on_another_tag_leaves_rivals_in_dispute(project, manager):
    manager.post("projects/zoo/tag-groups/", name="pet", tags=["cat", "dog"])
    image, (a, b) = image_id(project, 0), crowd(project, 2)
    a.submit(image, "cat")
    b.submit(image, "dog")
    manager.post(f"images/{image}/decide/", positive=["sun"])
    assert ResultingTag.objects.get(present=None).disputed
    manager.post(f"images/{image}/decide/", positive=["cat"])
    assert (manager.tags(image), manager.paths(state="disputed")) == (["cat", "sun"], [])


def test_raising_the_overlap_reopens_images_and_lets_surplus_count(db, manager, project):
    manager.patch("projects/zoo/", overlap=1)
    image, (a, b) = image_id(project, 0), crowd(project, 2)
    a.submit(image, "cat")
    assert b.submit(image, "cat")["surplus"]
    manager.patch("projects/zoo/", overlap=3)
    assert not Submission.objects.filter(surplus=True).exists()
    assert manager.get(f"images/{image}/")["state"] == "open"
    manager.patch("projects/zoo/", overlap=2)
    assert manager.get(f"images/{image}/")["state"] == "finished"


def test_learned_weights_let_one_careful_person_outvote_two_who_accept_everything(root):
    project = make_project(images=30, overlap=5)
    *careful, lazy, lazier = crowd(project, 5)
    every = ["cat", "dog", "sun", "sunset"]
    for number in range(29):
        for person in careful:
            person.submit(image_id(project, number), every[number % 4], shown=every)
        for person in (lazy, lazier):
            person.submit(image_id(project, number), *every)
    last = image_id(project, 29)
    careful[0].submit(last, "cat", shown=every)
    for person in (lazy, lazier):
        person.submit(last, *every)
    assert root.tags(last) == every
    train(root, project)
    assert root.tags(last) == ["cat"]
    people = {each["username"]: each for each in root.get("projects/zoo/people/")["results"]}
    assert people["person0"]["specificity"] > 0.9 > 0.2 > people["person4"]["specificity"]
    assert people["person0"]["agreement"] > people["person4"]["agreement"]
    assert (people["person0"]["habit"], people["person4"]["habit"]) == ("", "accepts everything")
    assert people["person4"]["standing"] == "active"  # by default, invited people are only shown
    assert root.get("projects/zoo/agreement/")["tags"].keys() == set(every)

    root.post("projects/zoo/standings/", username="person4", standing="excluded")
    run_jobs()
    assert Weighing.objects.get().voters.keys() == {str(each.user.pk) for each in (*careful, lazy)}


def test_a_weighing_counts_again_only_what_its_weights_have_moved(db, monkeypatch):
    chance, every = random.Random(0), ["cat", "dog", "sun", "sunset"]
    project, counted = make_project(images=30, overlap=3), []
    people, ids = crowd(project, 5), list(project.images.values_list("pk", flat=True))
    people[4].post("projects/zoo/sweep/confirm/", tag="cat", no=ids[:1])
    for image in ids:
        for person in chance.sample(people[:4], 3):
            slips = [tag for tag in every[1:] if chance.random() < 0.1 * people.index(person)]
            person.submit(image, "cat", *slips, shown=every)
    weighing.weigh.work(project, Unwatched())
    weighed = full_results(ids)
    recount.work(project, Unwatched())
    for image, results in full_results(ids).items():
        for tag, (present, confidence, _) in results.items():
            assert weighed[image][tag][:2] == (present, pytest.approx(confidence, abs=0.003))

    monkeypatch.setattr(weighing, "derive_results", lambda _, some: counted.extend(some))
    weighing.weigh.work(project, Unwatched())
    assert ids[0] in counted  # a swept vote is not among those that were weighed
    assert len(counted) < 5


@pytest.mark.parametrize("silent_image", [0, 1])
def test_someone_who_has_submitted_without_one_vote_is_weighed_as_a_newcomer(db, silent_image):
    project = make_project(images=2, overlap=2)
    a, b, silent = crowd(project, 3)
    for person in (a, b):
        person.submit(image_id(project, 1 - silent_image), "cat")
    for person in (a, silent):
        person.submit(image_id(project, silent_image))
    weighing.weigh.work(project, Unwatched())
    found = Weighing.objects.get()
    assert found.voters[str(silent.user.pk)] == pytest.approx(found.newcomer, abs=0.1)


def test_excluding_someone_takes_their_votes_out_and_can_be_undone(project, manager):
    manager.patch("projects/zoo/", overlap=1)
    [person] = crowd(project, 1)
    person.submit(image_id(project, 0), "cat")
    before = exported(project)
    manager.post("projects/zoo/standings/", username="person0", standing="excluded")
    assert b"g/0.jpg,,,g,open" in exported(project)
    assert "on hold" in person.refusal("projects/zoo/next/")
    assert person.submit(image_id(project, 1), "dog")["surplus"]
    manager.post("projects/zoo/standings/", username="person0", standing="active")
    assert exported(project) == before


def test_priorities_and_assignments_set_whose_turn_a_gallery_is(db, root):
    project = make_project(images={f"{name}/0.jpg": photo() for name in "abcd"})
    one, other = crowd(project, 2)
    ids = dict(project.galleries.values_list("name", "pk"))
    root.patch(f"projects/zoo/galleries/{ids['c']}/", priority=5)
    root.patch(f"projects/zoo/galleries/{ids['a']}/", assignees=["person1"])
    given = []
    while image := one.next(project):
        given.append(one.get(f"images/{image}/")["gallery"])
        one.submit(image)
    assert (given[0], sorted(given)) == ("c", ["b", "c", "d"])
    assert other.get(f"images/{other.next(project)}/")["gallery"] == "a"


def test_an_assigned_gallery_is_its_peoples_alone_until_they_are_removed(project, manager):
    one, other = crowd(project, 2)
    manager.patch(f"projects/zoo/galleries/{project.galleries.get().pk}/", assignees=["person1"])
    assert one.submit(image_id(project, 0), "cat")["surplus"]
    assert not other.submit(image_id(project, 1), "cat")["surplus"]
    assert (one.next(project), manager.paths(tag="cat")) == (None, ["g/1.jpg"])
    manager.post("projects/zoo/removals/", username="person1")
    assert one.next(project) == image_id(project, 0)


def test_random_order_gives_every_image_once_in_another_order(db):
    project = make_project(images=30, work_order="random")
    [person], given = crowd(project, 1), []
    while image := person.next(project):
        given.append(person.submit(image)["image"])
    assert given != sorted(given) == sorted(project.images.values_list("pk", flat=True))


def test_the_informative_order_starts_with_what_is_unlike_the_labelled_images(root):
    labels = {f"g/{number}.jpg": ["cat"] for number in range(20)}
    labels |= {f"h/{number}.jpg": ["dog"] for number in range(20)}
    files = {path: photo("red" if path < "h" else "green") for path in labels}
    project = make_project(images=files, labels=labels)
    import_files(
        project, {f"g/more {n}.jpg": photo() for n in range(10)} | {"new/0.jpg": photo("blue")}
    )
    train(root, project)
    root.patch("projects/zoo/", work_order="informative")
    run_jobs()
    assert root.post("projects/zoo/next/")["image"]["path"] == "new/0.jpg"


def test_a_cap_and_a_closed_project_stop_the_work_and_lose_none(project, manager):
    manager.patch("projects/zoo/", submission_cap=2)
    a, b, c = crowd(project, 3)
    first, second = a.next(project), b.next(project)
    assert c.next(project) is None
    a.submit(first, "cat")
    manager.patch("projects/zoo/", status="closed", submission_cap=None)
    assert not b.submit(second, "cat")["surplus"]
    assert "closed" in c.refusal("projects/zoo/next/")
    assert "closed" in a.refusal(f"images/{first}/submit/", positive=[])
    assert c.submit(first, "dog")["surplus"]
    assert manager.tags(first) == ["cat"]
    assert Project.objects.get().revision.submissions == 2
