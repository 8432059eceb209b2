from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from tagloom.annotations.models import Submission
from tagloom.dispatch.choosing import RUN_LENGTH
from tagloom.dispatch.models import Lease
from tagloom.galleries.models import Image
from tests.support.data import Api, make_member, make_project


def test_asking_again_gives_the_same_image(project, ann):
    assert ann.next(project) == ann.next(project)


def test_a_skipped_image_goes_to_others_and_never_comes_back(db):
    project = make_project(images=1)
    ann, bob = (Api(make_member(project, name)) for name in ("ann", "bob"))
    image = ann.next(project)
    assert bob.next(project) is None
    ann.post(f"images/{image}/skip/")
    assert ann.call("post", "projects/zoo/next/").status_code == 204
    assert bob.next(project) == image


def test_an_abandoned_lease_returns_to_the_pool(project, ann, bob):
    image = ann.next(project)
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert bob.next(project) == image
    assert ann.next(project) != image


def test_people_work_through_runs_of_neighbours_apart_from_each_other(db):
    project = make_project(images=2 * RUN_LENGTH)
    people = [Api(make_member(project, name)) for name in ("ann", "bob")]
    positions = {person: [] for person in people}
    for _ in range(4):
        for person in people:
            image = person.next(project)
            person.submit(image)
            positions[person].append(Image.objects.get(pk=image).position)
    assert list(positions.values()) == [[0, 1, 2, 3], list(range(RUN_LENGTH, RUN_LENGTH + 4))]


def test_a_crowd_in_real_threads_gets_every_image_exactly_once(db):
    project = make_project(images=40)
    people = [Api(make_member(project, f"person{number}")) for number in range(6)]

    def work(person):
        done = []
        while image := person.next(project):
            person.submit(image, "cat", "made at once")
            done.append(image)
        connection.close()
        return done

    with ThreadPoolExecutor(len(people)) as pool:
        handed_out = [image for done in pool.map(work, people) for image in done]
    assert sorted(handed_out) == sorted(project.images.values_list("pk", flat=True))
    assert not Submission.objects.filter(surplus=True).exists()
    assert project.tags.filter(name="made at once").count() == 1


def test_the_busy_calls_keep_to_their_number_of_queries(
    project, ann, django_assert_max_num_queries
):
    ann.submit(ann.next(project), "cat")
    ann.suggest(ann.next(project), None)
    ann.submit(ann.next(project), "cat")
    with django_assert_max_num_queries(15):
        image = ann.next(project)
    with django_assert_max_num_queries(6):
        ann.suggest(image, None)
    with django_assert_max_num_queries(26):
        ann.submit(image, "cat", "dog", negative=["sun"])


def test_a_gallery_does_not_wait_for_a_deactivated_account(project, manager, ann, bob):
    manager.patch(f"projects/zoo/galleries/{project.galleries.get().pk}/", assignees=["bob"])
    assert ann.next(project) is None
    bob.user.is_active = False
    bob.user.save()
    assert ann.next(project)
    assert not ann.submit(project.images.last().pk, "cat")["surplus"]
    assert ann.post("projects/zoo/sweep/", tag="dog")["results"]
