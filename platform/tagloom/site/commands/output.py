import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click


@contextmanager
def whole_file(name: str, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Standard output for “-”. A file takes an earlier one's place only once it is complete."""
    path = Path(name)
    if name == "-":
        yield sys.stdout.buffer
        return
    is_special = path.exists() and not path.is_file()  # such as a pipe
    draft = path if is_special else path.resolve().with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with open(draft, "wb", opener=lambda at, flags: os.open(at, flags, mode)) as file:
            yield file
        if not is_special:
            draft.replace(path.resolve())
    except OSError as error:
        raise click.ClickException(f"{name} cannot be written: {error.strerror}.") from error
    finally:
        if not is_special:
            draft.unlink(missing_ok=True)
