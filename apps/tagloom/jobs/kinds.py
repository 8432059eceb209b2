"""How an app declares a kind of job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from django.dispatch import Signal

from tagloom.projects.models import Project

# With `job`, once its final state is stored.
job_ended = Signal()


class JobError(Exception):
    """A failure that trying again will not mend. The manager reads the message."""


class Progress(Protocol):
    def report(self, step: str, share: float = 0) -> None:
        """Say what the job is doing, and how much of that is done."""

    def checkpoint(self) -> None:
        """Say that the work so far is stored. The job may be stopped here and started again."""


Work = Callable[[Project, Progress], None]


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    work: Work
    bulk: bool  # long work, which must never keep the other jobs waiting


KINDS: dict[str, Kind] = {}


def job(title: str, *, bulk: bool) -> Callable[[Work], Kind]:
    def register(work: Work) -> Kind:
        KINDS[work.__name__] = Kind(work.__name__, title, work, bulk)
        return KINDS[work.__name__]

    return register
