"""Kill parts of a running server. It must recover by itself, with nothing lost."""

import pytest

from tagloom.jobs.models import Job, State
from tests.support.data import make_project
from tests.support.processes import Server, descendants, is_running, kill, wait_until

pytestmark = pytest.mark.slow


def queue_processes(server):
    """django-q2's workers, monitor and pusher, once they are all there."""
    families = map(descendants, descendants(server.process.pid))
    return next((family for family in families if len(family) == 6), None)


def trains(api, project, seconds):
    job = api.post(f"projects/{project.slug}/train/")["id"]
    return wait_until(lambda: api.get(f"jobs/{job}/")["state"] == "done", seconds)


def test_a_job_is_taken_up_again_within_half_a_minute_of_its_workers_death(root, tmp_path):
    make_project(images=1500)
    with Server(tmp_path / "log") as server:
        processes = wait_until(lambda: queue_processes(server))
        job = wait_until(Job.objects.filter(state=State.RUNNING, lane="bulk").first)
        kill(processes)
        wait_until(Job.objects.filter(pk=job.pk, started_at__gt=job.started_at).exists, 30)
        assert wait_until(Job.objects.filter(pk=job.pk, state=State.DONE).exists, 120)


def test_the_queue_recovers_from_the_death_of_idle_workers(root, project, tmp_path):
    with Server(tmp_path / "log") as server:
        trains(root, project, 60)
        kill(queue_processes(server))
        assert trains(root, project, 60)


def test_killed_children_are_replaced(root, project, tmp_path):
    with Server(tmp_path / "log") as server:
        wait_until(lambda: queue_processes(server))
        kill(descendants(server.process.pid))
        wait_until(server.is_healthy)
        assert trains(root, project, 60)


def test_children_do_not_outlive_a_killed_supervisor(db, tmp_path):
    with Server(tmp_path / "log") as server:
        wait_until(lambda: queue_processes(server))
        family = descendants(server.process.pid)
        server.process.kill()
        server.process.wait()
        assert wait_until(lambda: not any(map(is_running, family)), 10)
