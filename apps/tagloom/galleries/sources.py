"""Files on their way into a project, wherever they come from."""

import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO

from natsort import natsort_keygen, ns

from tagloom.galleries.decoding import SUFFIXES, BadPictureError
from tagloom.galleries.models import MAX_PATH_LENGTH

SYSTEM_FILES = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")
VIDEO_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".webm"})
MAX_PATH_BYTES = 2000  # PostgreSQL cannot index much more
BLOCK_BYTES = 2**20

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
    is_remote: bool = False  # reading it may mean waiting for another machine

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
    def folder(self) -> str:
        """With its last slash, to put before other names."""
        return self.path.removesuffix(self.name)

    @property
    def suffix(self) -> str:
        return split_suffix(self.path)[1]

    @property
    def is_picture(self) -> bool:
        return self.suffix in SUFFIXES

    @property
    def is_video(self) -> bool:
        return self.suffix in VIDEO_SUFFIXES

    def blocks(self, max_bytes: int) -> Iterator[bytes]:
        size, limit = 0, f"{max_bytes / 10**6:,g} MB"
        try:
            with self.open() as file:
                while block := file.read(BLOCK_BYTES):
                    if (size := size + len(block)) > max_bytes:
                        raise BadPictureError(f"it is larger than {limit}")
                    yield block
        except (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise BadPictureError(f"it cannot be read ({cause})") from error

    def read(self, max_bytes: int) -> bytes:
        return b"".join(self.blocks(max_bytes))


def is_stray(path: str) -> bool:
    return any(name.startswith(".") or name in SYSTEM_FILES for name in path.split("/"))


def is_plain(path: str) -> bool:
    """Whether it stays inside its folder, on any system that an export is unpacked on."""
    names = path.replace("\\", "/").split("/")
    return not {"", ".", ".."} & set(names) and not (len(names) > 1 and names[0].endswith(":"))


def check_path(path: str) -> None:
    if len(path) > MAX_PATH_LENGTH:
        raise BadPictureError(f"its path is longer than {MAX_PATH_LENGTH} characters")
    if len(path.encode(errors="replace")) > MAX_PATH_BYTES:
        raise BadPictureError(f"its path is longer than {MAX_PATH_BYTES:,} bytes")
    if any(c < " " or "\ud800" <= c <= "\udfff" for c in path):
        raise BadPictureError("its name is not valid text; rename it")
    if not is_plain(path):
        raise BadPictureError("its path leads out of its folder")
