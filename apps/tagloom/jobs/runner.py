"""Run claimed jobs in this process, with a heartbeat."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DatabaseError, InterfaceError, connection, transaction
from django.utils import timezone

from tagloom.core.errors import explain
from tagloom.core.text import storable
from tagloom.jobs import services
from tagloom.jobs.kinds import KINDS, JobError, Kind, Lane, Progress
from tagloom.jobs.models import MAX_STEP_LENGTH, Job, State

logger = logging.getLogger(__name__)

HEARTBEAT_S = 1.0
TURN_S = 20.0  # how long a bulk job keeps its worker while another one waits


class TurnOver(Exception):  # noqa: N818
    """Not a fault: the job is to go on later, or is going on elsewhere."""


def worker_name(process_group: int | None = None) -> str:
    """The processes of one worker share a process group."""
    return f"{socket.gethostname()}:{process_group or os.getpgrp()}"


def start(kind: Kind, project_id: int, *, quick: bool, **arguments: Any) -> Job:
    """Queue a job. A `quick` one is not worth a wait, and runs here once the caller commits."""
    with transaction.atomic():
        job = services.enqueue(kind, project_id, **arguments)
        if quick:
            transaction.on_commit(partial(run_here, job))
    return job


def run_here(job: Job, watcher: Progress | None = None) -> bool:
    """Run a job in this process, unless a worker has it or an earlier one is in its lane."""
    before = Job.objects.filter(project=job.project_id, lane=job.lane, pk__lt=job.pk)
    if not watcher and before.filter(state=State.QUEUED).exists():
        return False
    name = f"{socket.gethostname()}:process {os.getpid()}"
    if claimed := services.claim(services.ready().filter(pk=job.pk), name):
        run(claimed, watcher)
    return claimed is not None


def see_through(job: Job, progress: Progress) -> Job:
    """Run a job here, or follow whoever does, until it has ended."""
    while (job := services.reread(job)).is_active:
        services.reclaim_abandoned()
        if not run_here(job, progress):
            for active in services.running().filter(project=job.project_id, lane=job.lane):
                progress.report(active.step, active.progress)
            time.sleep(0.05)
    return job


def finish_all(project_id: int, kinds: Sequence[Kind], progress: Progress) -> None:
    for kind in kinds:
        jobs = Job.objects.filter(project=project_id, kind=kind.name).exclude(state=State.DONE)
        for job in jobs.order_by("pk"):
            services.revive_those_that_must_finish(jobs.filter(pk=job.pk))
            if error := see_through(job, progress).error:
                raise JobError(f"“{kind.title}” must be done first, and has failed: {error}")


def run_pending() -> None:
    """The django-q2 task: work until nothing is left for this worker."""
    while job := services.claim(services.claimable(worker_name()), worker_name()):
        run(job)


def run(job: Job, watcher: Progress | None = None) -> None:
    attempt = Attempt(job, watcher)
    try:
        with attempt.heartbeat():
            result = KINDS[job.kind].work(job.project, attempt, **job.arguments)
    except TurnOver:
        services.put_back(job)
    except JobError as error:
        services.end(job, storable(str(error)))
    except ValidationError as error:
        services.end(job, storable(explain(error)))
    except KeyboardInterrupt:
        services.put_back(job)
        raise
    except Exception as error:
        logger.exception("Job %s failed", job)
        services.retry_or_fail(job, storable(f"{type(error).__name__}: {error}"))
    else:
        services.end(job, result=result)


class Attempt:
    """One run of a job. Progress is kept in memory and stored with each heartbeat."""

    def __init__(self, job: Job, watcher: Progress | None = None) -> None:
        self.job, self.watcher = job, watcher
        self.step, self.share = job.step, job.progress
        self.attempts = job.attempts
        self.started = time.monotonic()
        self.claimed = True

    def report(self, step: str, share: float = 0) -> None:
        self.step, self.share = step, share
        if self.watcher:
            self.watcher.report(step, share)

    def checkpoint(self) -> None:
        self.attempts = 1  # a job that gets further each time is not failing for good
        is_bulk = self.job.lane.startswith(Lane.BULK)
        turn_used = is_bulk and time.monotonic() - self.started > TURN_S
        if not self.claimed or (turn_used and services.ready().filter(lane=Lane.BULK).exists()):
            raise TurnOver

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        stopped = threading.Event()
        thread = threading.Thread(target=self._beat, args=[stopped], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def _beat(self, stopped: threading.Event) -> None:
        while self.claimed and not stopped.wait(HEARTBEAT_S):
            try:
                self.claimed = services.update_claimed(
                    self.job,
                    heartbeat_at=timezone.now(),
                    step=storable(self.step, MAX_STEP_LENGTH),
                    progress=self.share,
                    attempts=self.attempts,
                )
            except (DatabaseError, InterfaceError):
                logger.warning("Job %s missed a heartbeat", self.job, exc_info=True)
                connection.close()
        connection.close()
