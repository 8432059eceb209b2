from types import TracebackType
from typing import Self

import click
from tqdm import tqdm


class TerminalProgress:
    """A bar on a terminal, and a line for each step anywhere else."""

    def __init__(self, *, quiet: bool = False) -> None:
        self.quiet = quiet  # no lines

    def __enter__(self) -> Self:
        style = "{desc} {percentage:3.0f}% |{bar}|"
        self.bar = tqdm(total=1, bar_format=style, disable=None, leave=False)
        self.step = ""
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.bar.close()

    def report(self, step: str, share: float = 0) -> None:
        if self.bar.disable and not self.quiet and step and step != self.step:
            click.echo(step, err=True)
        self.step, self.bar.n = step, share
        self.bar.set_description_str(step)

    def checkpoint(self) -> None:
        """A command has nobody to make way for."""
