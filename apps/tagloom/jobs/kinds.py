"""How an app declares a kind of job."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from django.dispatch import Signal

# With `job`, once its final state is stored.
job_ended = Signal()


class Lane(StrEnum):
    """A worker runs one job at a time in each of these, which leaves room for the urgent ones.

    An urgent kind of job has a lane of its own.
    """

    BULK = "bulk"  # long computing, in which projects take turns
    ERRAND = "errand"  # what a manager has asked for
    OUTBOUND = "outbound"  # calls to other servers, which may be slow


class JobError(Exception):
    """A failure that trying again will not mend. The manager reads the message."""


class Progress(Protocol):
    def report(self, step: str, share: float = 0) -> None:
        """Say what the job is doing, and how much of that is done."""

    def checkpoint(self) -> None:
        """Say that the work so far is stored. The job may be stopped here and started again."""


class Unwatched:
    """For work that is done outside a job."""

    def report(self, step: str, share: float = 0) -> None:
        pass

    def checkpoint(self) -> None:
        pass


# Takes the project, a Progress and the job's arguments. What it returns is stored as the result.
Work = Callable[..., Any]


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    work: Work
    lane: str
    routine: bool  # too frequent to tell of, unless it fails
    must_finish: bool  # it cannot be cancelled, and if it fails it is tried again later


KINDS: dict[str, Kind] = {}


def job(
    title: str, lane: Lane | None = None, *, routine: bool = False, must_finish: bool = False
) -> Callable[[Work], Kind]:
    def register(work: Work) -> Kind:
        name = work.__name__
        KINDS[name] = Kind(name, title, work, lane or name, routine, must_finish)
        return KINDS[name]

    return register
