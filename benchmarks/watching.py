"""What a piece of work costs others: the wait for SQLite's write lock, and memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from synthetic import Result, Timing, megabytes, timed

from tagloom.site.startup import load_django

PAUSE_S = 0.02


class Cost(NamedTuple):
    timing: Timing
    wait: float  # the longest that another writer waited, in seconds
    megabytes: float  # at the peak, beyond what the process had

    def __str__(self) -> str:
        return f"{self.timing}, {self.megabytes:.0f} MB more, a wait of {1000 * self.wait:.0f} ms"


Measure = Callable[..., tuple[Any, Cost]]


def _write_nothing(pipe: Any) -> None:
    """Again and again, as annotators would. Tell the longest wait since the last question."""
    load_django()
    from django.db import connection, transaction

    connection.ensure_connection()
    while pipe.recv():
        longest = 0.0
        pipe.send("watching")
        while not pipe.poll(PAUSE_S):
            started = time.perf_counter()
            with transaction.atomic():
                longest = max(longest, time.perf_counter() - started)
        pipe.recv()
        pipe.send(longest)


@contextmanager
def watching() -> Iterator[Measure]:
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_write_nothing, args=[theirs], daemon=True)
    process.start()
    theirs.close()

    def measure(work: Callable[..., Result], *arguments: Any) -> tuple[Result, Cost]:
        ours.send(True)
        ours.recv()
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
        before = megabytes()
        result, timing = timed(work, *arguments)
        ours.send("stop")
        return result, Cost(timing, ours.recv(), max(megabytes("VmHWM") - before, 0))

    try:
        yield measure
    finally:
        process.terminate()
        process.join()


def command(name: str, *arguments: object) -> None:
    """Run `tagloom NAME` in this process."""
    from django.utils.module_loading import import_string

    from tagloom.site.cli import COMMANDS

    run = import_string(f"tagloom.site.commands.{COMMANDS[name]}")
    run([str(each) for each in arguments], standalone_mode=False)
