"""A job's life: queued, claimed, and ended or put back. Each move is one conditional update."""

import random
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from tagloom.core.signals import send_on_commit
from tagloom.core.sql import prepared
from tagloom.core.validation import require
from tagloom.jobs.kinds import KINDS, Kind, Lane, job_ended
from tagloom.jobs.models import Job, State, Worker
from tagloom.projects.models import LogEntry, Revision
from tagloom.users.models import User

MAX_ATTEMPTS = 3
RETRY_PAUSE = timedelta(seconds=2)
SILENCE_MEANS_DEAD = timedelta(seconds=15)
KEEP_ENDED = 50  # of each kind in each project
SOON = timedelta(seconds=1)
CANCELLED = "It was cancelled."
IS_BULK = Q(lane__startswith=Lane.BULK)  # helpers too

# A recurring job rests this many times as long as it ran.
REST = 7
MAX_REST = timedelta(minutes=30)
REST_AFTER_FAILURE = timedelta(minutes=1)


@transaction.atomic
def enqueue(kind: Kind, project_id: int, delay: timedelta = timedelta(), **arguments: Any) -> Job:
    """Queue a job, or return an equal one that still waits and will see the same data."""
    Revision.lock(project_id)
    not_before = timezone.now() + delay
    waiting = Job.objects.filter(project=project_id, kind=kind.name, state=State.QUEUED)
    for job in waiting:
        if job.arguments == arguments:
            if job.not_before > not_before + SOON:
                waiting.filter(pk=job.pk).update(not_before=not_before)
            return job
    if not delay:  # otherwise the supervisor does, when the time has come
        transaction.on_commit(wake_a_worker, robust=True)
    return Job.objects.create(
        project_id=project_id,
        kind=kind.name,
        arguments=arguments,
        lane=kind.lane,
        not_before=not_before,
    )


def enqueue_rested(kind: Kind, project_id: int) -> None:
    """Queue a recurring job so that it keeps to a small part of one core, unless one is active."""
    last = latest(kind, project_id)
    if last is None or not last.is_active:
        enqueue(kind, project_id, rest_after(last))


@transaction.atomic
def enqueue_helpers(kind: Kind, project_id: int, shares: Sequence[dict[str, Any]]) -> None:
    """Queue bulk jobs, with these arguments, that other workers may run beside the project's own.

    Each has a numbered bulk lane. Nothing is queued while earlier helpers are at work.
    """
    Revision.lock(project_id)
    earlier = Job.objects.filter(project=project_id, kind=kind.name)
    if not earlier.filter(state__in=[State.QUEUED, State.RUNNING]).exists():
        Job.objects.bulk_create(
            Job(project_id=project_id, kind=kind.name, arguments=share, lane=f"{Lane.BULK} {n}")
            for n, share in enumerate(shares, 1)
        )


def rest_after(job: Job | None) -> timedelta:
    if not (job and job.started_at and job.ended_at):
        return timedelta()
    rest = min(REST * (job.ended_at - job.started_at), MAX_REST)
    if job.state == State.FAILED:
        rest = max(rest, REST_AFTER_FAILURE)
    return max(job.ended_at + rest - timezone.now(), timedelta())


@transaction.atomic
def cancel(job: Job, by: User) -> None:
    """A running job stops at its next checkpoint. What it has stored stays."""
    require(not KINDS[job.kind].must_finish, "This job cannot be left half done.")
    active = Job.objects.filter(pk=job.pk, state__in=[State.QUEUED, State.RUNNING])
    if active.update(state=State.FAILED, error=CANCELLED, ended_at=timezone.now()):
        LogEntry.add(job.project_id, by, f"Cancelled the job “{job.title}”")


@transaction.atomic
def retry(job: Job, by: User) -> None:
    failed = Job.objects.filter(pk=job.pk, state=State.FAILED)
    again = {"attempts": 0, "error": "", "ended_at": None, "not_before": timezone.now()}
    require(failed.update(state=State.QUEUED, **again), "Only a failed job can be retried.")
    LogEntry.add(job.project_id, by, f"Retried the job “{job.title}”")
    transaction.on_commit(wake_a_worker, robust=True)


def reread(job: Job) -> Job:
    """A job that purges its project is gone when it is done."""
    gone = Job(pk=job.pk, project_id=job.project_id, kind=job.kind, state=State.DONE, progress=1)
    return Job.objects.filter(pk=job.pk).first() or gone


def wait_for(job: Job, seconds: float) -> Job:
    deadline = time.monotonic() + seconds
    while (job := reread(job)).is_active and time.monotonic() < deadline:
        time.sleep(0.03)
    return job


@transaction.atomic
def wake(worker: str) -> None:
    """Each has a queue of its own. In a shared one, those with no room would take its calls."""
    async_task("tagloom.jobs.runner.run_pending", cluster=worker)


def wake_a_worker() -> None:
    """If that one has no room, the others' supervisors notice the job a moment later."""
    if names := list(_alive().values_list("name", flat=True)):
        wake(random.choice(names))


@prepared
def _newest(kind: str, project_id: int) -> QuerySet[Job]:
    return Job.objects.filter(project=project_id, kind=kind).order_by("-pk")[:1]


def latest(kind: Kind, project_id: int) -> Job | None:
    return next(iter(_newest(kind.name, project_id)), None)


def running() -> QuerySet[Job]:
    return Job.objects.filter(state=State.RUNNING)


def ready() -> QuerySet[Job]:
    """The jobs that could start now, the urgent ones first."""
    rival = running().filter(project=OuterRef("project"), lane=OuterRef("lane"))
    queued = Job.objects.filter(~Exists(rival), state=State.QUEUED, not_before__lte=timezone.now())
    return queued.alias(bulk=IS_BULK).order_by("bulk", "not_before")


def claimable(worker: str) -> QuerySet[Job]:
    """The ready jobs that this worker has room for."""
    busy = list(running().filter(worker=worker).values_list("lane", flat=True))
    if len(busy) >= settings.Q_CLUSTER["workers"]:
        return Job.objects.none()
    jobs = ready().exclude(lane__in=set(busy) & set(Lane))
    return jobs.exclude(IS_BULK) if any(lane.startswith(Lane.BULK) for lane in busy) else jobs


def claim(jobs: QuerySet[Job], worker: str) -> Job | None:
    """Take the first of these jobs that nobody else gets to."""
    for job in jobs[:10]:
        now = timezone.now()
        try:
            with transaction.atomic():
                won = Job.objects.filter(pk=job.pk, state=State.QUEUED).update(
                    state=State.RUNNING,
                    worker=worker,
                    attempts=F("attempts") + 1,
                    started_at=now,
                    heartbeat_at=now,
                )
        except IntegrityError:  # another job of the project has just started
            continue
        if won:
            job.refresh_from_db()
            return job
    return None


@transaction.atomic
def update_claimed(job: Job, **changes: Any) -> bool:
    """Change the row, unless this run has lost its claim."""
    if not running().filter(pk=job.pk, started_at=job.started_at).update(**changes):
        return False
    for field, value in changes.items():
        setattr(job, field, value)
    return True


@transaction.atomic
def end(job: Job, error: str = "", result: Any = None) -> None:
    outcome = {"state": State.FAILED} if error else {"state": State.DONE, "step": "", "progress": 1}
    if update_claimed(job, error=error, result=result, ended_at=timezone.now(), **outcome):
        ended = Job.objects.filter(project=job.project_id, kind=job.kind, ended_at__isnull=False)
        if KINDS[job.kind].must_finish:  # a failed one has work left
            ended = ended.filter(state=State.DONE)
        ended.filter(pk__in=ended.order_by("-pk")[KEEP_ENDED:]).delete()
        send_on_commit(job_ended, job=job)


def retry_or_fail(job: Job, error: str) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        end(job, error)
    else:
        not_before = timezone.now() + RETRY_PAUSE * (job.attempts - 1)
        update_claimed(job, state=State.QUEUED, error=error, not_before=not_before)


def put_back(job: Job) -> None:
    """Send a job that did nothing wrong to the end of the queue."""
    attempts = max(job.attempts - 1, 0)
    update_claimed(job, state=State.QUEUED, attempts=attempts, not_before=timezone.now())


def reclaim_abandoned() -> None:
    abandoned = running().filter(heartbeat_at__lt=timezone.now() - SILENCE_MEANS_DEAD)
    for job in abandoned:
        retry_or_fail(job, "The worker stopped in the middle of the job.")


@transaction.atomic
def revive_those_that_must_finish(jobs: QuerySet[Job]) -> None:
    kinds = [kind.name for kind in KINDS.values() if kind.must_finish]
    failed = jobs.filter(kind__in=kinds, state=State.FAILED)
    failed.update(state=State.QUEUED, attempts=0, ended_at=None, not_before=timezone.now())


@transaction.atomic
def note_alive(worker: str) -> None:
    Worker(name=worker, seen_at=timezone.now()).save()


def note_gone(worker: str) -> None:
    Worker.objects.filter(name=worker).delete()


def _alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE_MEANS_DEAD)


def live_workers() -> int:
    return _alive().count()
