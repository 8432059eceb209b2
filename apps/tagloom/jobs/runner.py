"""Run claimed jobs in this process, with a heartbeat."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, connection
from django.utils import timezone

from tagloom.jobs import services
from tagloom.jobs.kinds import KINDS, JobError
from tagloom.jobs.models import BULK, Job

logger = logging.getLogger(__name__)

HEARTBEAT_S = 1.0
TURN_S = 20.0  # how long a bulk job keeps its worker while another one waits


class TurnOver(Exception):  # noqa: N818
    """Not a fault: the job is to go on later, or is going on elsewhere."""


def worker_name(process_group: int | None = None) -> str:
    """The processes of one worker share a process group."""
    return f"{socket.gethostname()}:{process_group or os.getpgrp()}"


def command_name() -> str:
    """For a command that runs a job itself."""
    return f"{socket.gethostname()}:command {os.getpid()}"


def run_pending() -> None:
    """The django-q2 task: work until nothing is left for this worker."""
    while job := services.claim(services.claimable(worker_name()), worker_name()):
        run(job)


def run(job: Job) -> None:
    attempt = Attempt(job)
    try:
        with attempt.heartbeat():
            KINDS[job.kind].work(job.project, attempt)
    except TurnOver:
        services.put_back(job)
    except JobError as error:
        services.end(job, str(error))
    except KeyboardInterrupt:
        services.put_back(job)
        raise
    except Exception as error:
        logger.exception("Job %s failed", job)
        services.retry_or_fail(job, f"{type(error).__name__}: {error}")
    else:
        services.end(job)


class Attempt:
    """One run of a job. Progress is kept in memory and stored with each heartbeat."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.step, self.share = job.step, job.progress
        self.attempts = job.attempts
        self.started = time.monotonic()
        self.claimed = True

    def report(self, step: str, share: float = 0) -> None:
        self.step, self.share = step, share

    def checkpoint(self) -> None:
        self.attempts = 1  # a job that gets further each time is not failing for good
        turn_used = time.monotonic() - self.started > TURN_S
        if not self.claimed or (turn_used and services.ready().filter(lane=BULK).exists()):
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
                    step=self.step,
                    progress=self.share,
                    attempts=self.attempts,
                )
            except DatabaseError:
                logger.warning("Job %s missed a heartbeat", self.job, exc_info=True)
                connection.close()
        connection.close()
