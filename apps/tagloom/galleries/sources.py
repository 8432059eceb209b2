"""Files on their way into a project, wherever they come from."""

import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO

from natsort import natsort_keygen, ns

from tagloom.galleries.decoding import SUFFIXES

SYSTEM_FILES = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")
VIDEO_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".webm"})

natural_order = natsort_keygen(alg=ns.PATH | ns.IGNORECASE)


def path_key(path: str) -> str:
    """Equal for the two ways in which systems spell an accented name."""
    return unicodedata.normalize("NFC", path)


def split_suffix(path: str) -> tuple[str, str]:
    """The path without its suffix, and that in lower case."""
    stem, dot, suffix = path.rpartition(".")
    return (stem, dot + suffix.lower()) if dot and "/" not in suffix else (path, "")


@dataclass(frozen=True)
class Source:
    path: str  # in the project, with forward slashes
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    times: tuple[int, int, int] | None = None  # of a frame: its moment, start and end

    @property
    def key(self) -> str:
        return path_key(self.path)

    @property
    def gallery(self) -> str:
        return self.key.rpartition("/")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return split_suffix(self.path)[1]

    @property
    def is_picture(self) -> bool:
        return self.suffix in SUFFIXES

    @property
    def is_video(self) -> bool:
        return self.suffix in VIDEO_SUFFIXES


def is_stray(path: str) -> bool:
    return any(name.startswith(".") or name in SYSTEM_FILES for name in path.split("/"))


def is_plain(path: str) -> bool:
    """Whether it stays inside its folder, on any system that an export is unpacked on."""
    names = path.replace("\\", "/").split("/")
    return not {"", ".", ".."} & set(names) and not (len(names) > 1 and names[0].endswith(":"))
