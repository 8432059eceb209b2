"""Files on their way into a project, wherever they come from."""

import os
import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from natsort import natsort_keygen, ns

from tagloom.galleries.decoding import SUFFIXES

SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")

natural_order = natsort_keygen(alg=ns.PATH | ns.IGNORECASE)


def path_key(path: str) -> str:
    """Equal for the two ways in which systems spell an accented name."""
    return unicodedata.normalize("NFC", path)


@dataclass(frozen=True)
class Source:
    path: str  # in the project, with forward slashes
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @property
    def key(self) -> str:
        return path_key(self.path)

    @property
    def gallery(self) -> str:
        return self.key.rpartition("/")[0]


def is_stray(name: str) -> bool:
    return name.startswith(".") or name in SYSTEM_FOLDERS


def is_picture(path: str) -> bool:
    name = PurePosixPath(path)
    return name.suffix.lower() in SUFFIXES and not any(map(is_stray, name.parts))


def folder_sources(folder: Path, on_error: Callable[[OSError], None]) -> list[Source]:
    """The pictures in a folder and its sub-folders, in natural order."""
    sources = []
    entered = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        folders[:] = [name for name in folders if not is_stray(name)]
        for name in folders.copy():
            link = Path(parent, name)
            if link.is_symlink():  # followed once, so that a loop of links ends
                if link.resolve() in entered:
                    folders.remove(name)
                entered.add(link.resolve())
        for name in filter(is_picture, names):
            sources.append(file_source(Path(parent, name), folder))
    return sorted(sources, key=lambda source: natural_order(source.key))


def file_source(file: Path, folder: Path) -> Source:
    def open_file() -> IO[bytes]:
        if not file.is_file():  # opening a pipe would wait for ever
            raise OSError(0, "not a regular file")
        return file.open("rb")

    return Source(file.relative_to(folder).as_posix(), open_file)
