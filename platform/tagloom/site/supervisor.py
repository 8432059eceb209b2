"""Keep the web process and the worker running, and end them together."""

import logging
import os
import resource
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing import get_context

from django.db import DatabaseError, InterfaceError, close_old_connections, connections
from django_q.tasks import async_task

from tagloom.jobs import services
from tagloom.jobs.models import Job
from tagloom.jobs.runner import worker_name

logger = logging.getLogger(__name__)

TICK_S = 0.5
GRACE_S = 5
STUCK_S = 10  # how long an idle worker may ignore a job
MAX_SOCKET_MESSAGE_BYTES = 2**20


class Child:
    """A process in a group of its own, so that whatever it starts can be ended with it."""

    def __init__(self) -> None:
        self.start()

    def run(self) -> None:
        raise NotImplementedError

    def start(self) -> None:
        connections.close_all()  # a connection must not cross a fork
        self.process = get_context("fork").Process(target=_lead_group, args=[self.run, os.getpid()])
        self.process.start()

    def check(self) -> None:
        if not self.process.is_alive():
            self.restart("has stopped")

    def restart(self, reason: str) -> None:
        logger.error("The %s process %s; starting it again.", type(self).__name__.lower(), reason)
        self.kill()
        self.start()

    def stop(self) -> None:
        self.process.terminate()
        self.process.join(GRACE_S)
        self.kill()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid or 0, signal.SIGKILL)
        self.process.kill()  # it may not have had time to form its group
        self.process.join()


def _lead_group(run: Callable[[], None], supervisor: int) -> None:
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # log to the terminal from the background

    def end_with_supervisor() -> None:
        while os.getppid() == supervisor:
            time.sleep(TICK_S)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_supervisor, daemon=True).start()
    run()


class Web(Child):
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        super().__init__()

    def run(self) -> None:
        import uvicorn

        # Each socket is an open file, and services usually start with room for only 1,024.
        with suppress(ValueError, OSError):
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        config = uvicorn.Config(
            "tagloom.site.asgi:application",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=GRACE_S - 2,
            ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
            ws_per_message_deflate=False,
        )
        uvicorn.Server(config).run([self.listener])


class Worker(Child):
    """A django-q2 cluster, and the upkeep of the job table."""

    @property
    def name(self) -> str:
        return worker_name(self.process.pid)

    def start(self) -> None:
        self.waiting: Job | None = None
        self.waiting_since = 0.0
        self.due_at = {"cleaning": time.monotonic() + 60}
        super().start()

    def run(self) -> None:
        from django_q.brokers import get_broker
        from django_q.cluster import Cluster

        os.nice(10)  # annotators come first
        cluster = Cluster(get_broker(self.name))
        cluster.start()
        cluster.sentinel.join()

    def check(self) -> None:
        super().check()
        services.reclaim_abandoned()
        self._keep_house()
        job = services.claimable(self.name).first()
        if job != self.waiting:
            self.waiting, self.waiting_since = job, time.monotonic()
        if job is None:
            return
        services.wake(self.name)
        # A process that is killed while idle takes django-q2's queue lock with it.
        if time.monotonic() - self.waiting_since > STUCK_S:
            self.restart("takes no jobs")

    def _keep_house(self) -> None:
        if self._is_due("sign of life", 5):
            services.note_alive(self.name)
        if self._is_due("retries", 60):
            services.revive_those_that_must_finish(Job.objects.all())
        if self._is_due("cleaning", 3600):
            async_task("tagloom.site.cleaning.clean", cluster=self.name)

    def _is_due(self, chore: str, seconds: float) -> bool:
        if time.monotonic() < self.due_at.get(chore, 0):
            return False
        self.due_at[chore] = time.monotonic() + seconds
        return True

    def stop(self) -> None:
        """Jobs are safe to repeat, so there is nothing to wait for."""
        self.kill()
        with suppress(DatabaseError, InterfaceError):  # then they are found abandoned later
            for job in services.running().filter(worker=self.name):
                services.put_back(job)
            services.note_gone(self.name)


def supervise(starters: Sequence[Callable[[], Child]]) -> None:
    """Run until SIGTERM, SIGINT or SIGHUP."""
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, frame: signals.append(number))
    children = [start() for start in starters]
    try:
        while not signals:
            for child in children:
                try:
                    child.check()
                except (DatabaseError, InterfaceError) as error:
                    logger.warning("The database does not answer: %s", error)
                    close_old_connections()
            time.sleep(TICK_S)
    finally:
        for child in children:
            child.stop()
