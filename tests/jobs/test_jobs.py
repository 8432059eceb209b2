from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ

from tagloom.jobs import kinds, runner, services
from tagloom.jobs.models import Job, State
from tagloom.site.cleaning import clean
from tests.support.data import make_project
from tests.support.processes import wait_until


@pytest.fixture
def empty(db):
    return make_project(images=0, tags=[])


@pytest.fixture
def kind(monkeypatch):
    def declare(work, bulk=False):
        name = f"test {len(kinds.KINDS)}"
        monkeypatch.setitem(
            kinds.KINDS,
            name,
            kinds.Kind(name, "Test", work, "bulk" if bulk else name, False, False),
        )
        return kinds.KINDS[name]

    monkeypatch.setattr(services, "RETRY_PAUSE", timedelta())
    return declare


def idle(project, progress):
    pass


def test_a_waiting_job_is_reused_but_a_running_one_is_not(empty, kind):
    work = kind(idle)
    first = services.enqueue(work, empty.pk)
    assert services.enqueue(work, empty.pk) == first
    services.claim(services.ready(), "worker")
    assert services.enqueue(work, empty.pk) != first
    assert not services.ready().exists()


def test_only_one_of_many_workers_gets_a_job(empty, kind):
    services.enqueue(kind(idle), empty.pk)

    def claim(number):
        try:
            return services.claim(services.ready(), f"worker {number}")
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(claim, range(6)))) == 1


@pytest.mark.parametrize(
    ("fault", "runs", "message"),
    [
        (KeyError("x"), 3, "KeyError: 'x'"),
        (kinds.JobError("No network."), 1, "No network."),
        (kinds.JobError("No \0\udcff."), 1, "No \ufffd\ufffd."),
    ],
)
def test_a_surprise_is_tried_again_and_a_known_failure_is_not(empty, kind, fault, runs, message):
    def fail(project, progress):
        raise fault

    services.enqueue(kind(fail), empty.pk)
    runner.run_pending()
    assert Job.objects.values_list("state", "attempts", "error").get() == ("failed", runs, message)


def test_a_silent_workers_job_is_reclaimed_and_its_late_word_is_ignored(empty, kind):
    services.enqueue(kind(idle), empty.pk)
    silent = services.claim(services.ready(), "silent")
    services.reclaim_abandoned()
    assert Job.objects.get().state == State.RUNNING
    Job.objects.update(heartbeat_at=timezone.now() - services.SILENCE_MEANS_DEAD)
    services.reclaim_abandoned()
    assert services.claim(services.ready(), "other")
    services.end(silent, "too late")
    assert Job.objects.values_list("state", "worker").get() == ("running", "other")


def test_progress_can_be_read_while_a_job_runs(empty, kind, root):
    seen = []

    def work(project, progress):
        progress.report("Counting", 0.5)
        wait_until(lambda: root.get(f"jobs/{job.pk}/")["step"])
        seen.append(root.get(f"jobs/{job.pk}/"))

    job = services.enqueue(kind(work), empty.pk)
    runner.run_pending()
    assert [(each["state"], each["step"], each["progress"]) for each in seen] == [
        ("running", "Counting", 0.5)
    ]
    assert root.get(f"jobs/{job.pk}/")["state"] == "done"


def test_bulk_work_leaves_a_process_free_for_urgent_jobs(empty, kind):
    bulk = kind(idle, bulk=True)
    for project in (empty, make_project("other", 0, tags=[])):
        services.enqueue(bulk, project.pk)
    assert services.claim(services.claimable("worker"), "worker")
    assert not services.claimable("worker").exists()
    urgent = services.enqueue(kind(idle), empty.pk)
    assert list(services.claimable("worker")) == [urgent]


def test_bulk_jobs_take_turns(empty, kind, monkeypatch):
    monkeypatch.setattr(runner, "TURN_S", 0)
    chunks = []

    def work(project, progress):
        while chunks.count(project.slug) < 4:
            chunks.append(project.slug)
            progress.checkpoint()

    bulk = kind(work, bulk=True)
    for project in (empty, make_project("other", 0, tags=[])):
        services.enqueue(bulk, project.pk)
    runner.run_pending()
    assert chunks == ["zoo", "other"] * 4
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}


def test_a_call_goes_to_a_live_workers_own_queue_which_ends_with_it(empty, kind):
    services.enqueue(kind(idle), empty.pk)
    assert not OrmQ.objects.exists()
    services.note_alive("here:1")
    services.enqueue(kind(idle), empty.pk)
    clean()
    assert OrmQ.objects.get().key == "here:1"
    services.note_gone("here:1")
    clean()
    assert not OrmQ.objects.exists()
