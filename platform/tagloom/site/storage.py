# pathlib would add a tenth to an import of small pictures.
# ruff: noqa: PTH105, PTH112, PTH120
import ctypes
import os
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count, islice
from pathlib import Path
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from tagloom.core.storage import Save

DRAFTS = ".drafts"
ABANDONED_AFTER_S = 24 * 3600
SMALL_BYTES = 200_000
FEW_FILES = 30


class DurableStorage(FileSystemStorage):
    """Files that appear whole or not at all, and are on the disk before a row names them."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        with self.batch() as save:
            save(name, content)
        return name

    @contextmanager
    def batch(self) -> Iterator[Save]:
        """Write drafts, wait until the disk has them all, and only then give them their names."""
        folder = Path(self.location, DRAFTS)
        prefix, numbers = folder / uuid4().hex, count()
        places: dict[str, str] = {}  # by draft
        small: dict[str, list[bytes]] = {}  # threads that wrote these would hinder each other

        def save(name: str, content: "File[bytes]") -> None:
            draft = f"{prefix}-{next(numbers)}"
            places[draft] = self.path(name)
            if content.size <= SMALL_BYTES:
                small[draft] = list(content.chunks(SMALL_BYTES))
            else:
                _write(draft, content.chunks(2**20))
                _sync([draft])  # now, while other threads have work to do

        folder.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(folder)
        try:
            yield save
            for draft, blocks in small.items():
                _write(draft, blocks)
            _sync(small)
            changed = _make_folders({os.path.dirname(place) for place in places.values()})
            for draft, place in places.items():
                os.replace(draft, place)
            _sync(changed)
        except BaseException:
            for draft in places:
                Path(draft).unlink(missing_ok=True)
            raise


def _write(path: str, blocks: Iterable[bytes]) -> None:
    with open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
        file.writelines(blocks)


def _make_folders(folders: set[str]) -> set[str]:
    """Return them, with those that got a new folder."""
    missing = {each for each in folders if not os.path.isdir(each)}
    above = _make_folders({os.path.dirname(each) for each in missing}) if missing else set()
    for each in missing:
        Path(each).mkdir(exist_ok=True)
    return folders | above


def _sync(paths: Collection[str]) -> None:
    """Linux can flush a whole file system in about the time that a few of its files take."""
    at_once = sys.platform == "linux" and len(paths) > FEW_FILES
    for path in islice(paths, 1) if at_once else paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            (_sync_file_system if at_once else os.fsync)(descriptor)
        finally:
            os.close(descriptor)


def _sync_file_system(descriptor: int) -> None:
    if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _remove_abandoned(folder: Path) -> None:
    for draft in folder.iterdir():
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < time.time() - ABANDONED_AFTER_S:
                draft.unlink()
