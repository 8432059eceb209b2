"""A job's life: queued, claimed, and ended or put back. Each move is one conditional update."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from tagloom.core.signals import send_on_commit
from tagloom.core.sql import prepared
from tagloom.jobs.kinds import Kind, job_ended
from tagloom.jobs.models import BULK, Job, State
from tagloom.projects.models import Revision

MAX_ATTEMPTS = 3
RETRY_PAUSE = timedelta(seconds=2)
SILENCE_MEANS_DEAD = timedelta(seconds=15)
KEEP_ENDED = 50  # of each kind in each project


@transaction.atomic
def enqueue(kind: Kind, project_id: int, delay: timedelta = timedelta()) -> Job:
    """Queue a job, or return an equal one that still waits and will see the same data."""
    Revision.lock(project_id)
    waiting = Job.objects.filter(project=project_id, kind=kind.name, state=State.QUEUED)
    if job := waiting.first():
        return job
    transaction.on_commit(wake_a_worker, robust=True)
    return Job.objects.create(
        project_id=project_id,
        kind=kind.name,
        lane=BULK if kind.bulk else kind.name,
        not_before=timezone.now() + delay,
    )


def wake_a_worker() -> None:
    async_task("tagloom.jobs.runner.run_pending")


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
    return queued.alias(bulk=Q(lane=BULK)).order_by("bulk", "not_before")


def claimable(worker: str) -> QuerySet[Job]:
    """The ready jobs that this worker has room for. A bulk job uses all cores, so one is enough."""
    busy = list(running().filter(worker=worker).values_list("lane", flat=True))
    if len(busy) >= settings.Q_CLUSTER["workers"]:
        return Job.objects.none()
    return ready().exclude(lane=BULK) if BULK in busy else ready()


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
def end(job: Job, error: str = "") -> None:
    outcome = {"state": State.FAILED} if error else {"state": State.DONE, "step": "", "progress": 1}
    if update_claimed(job, error=error, ended_at=timezone.now(), **outcome):
        ended = Job.objects.filter(project=job.project_id, kind=job.kind, ended_at__isnull=False)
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
