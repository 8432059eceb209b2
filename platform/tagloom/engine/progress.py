"""How a long computation tells what share of it is done."""

from collections.abc import Callable

Progress = Callable[[float], None]


def silent(share: float) -> None:
    """The progress report of a caller that wants none."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """Report one stage's progress as its part of the whole."""
    return lambda share: progress(start + share * (end - start))
