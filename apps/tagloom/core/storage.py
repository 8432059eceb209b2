"""Folders and batches in Django's storage API, which knows only single files."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import BoundedSemaphore

from django.core.files import File
from django.core.files.storage import default_storage

SAVES_AT_ONCE = 8

Save = Callable[[str, "File[bytes]"], object]


def saving_together() -> AbstractContextManager[Save]:
    """For many files, from any thread. They are safely stored once the block has ended."""
    return getattr(default_storage, "batch", _side_by_side)()


@contextmanager
def _side_by_side() -> Iterator[Save]:
    """For a storage such as S3, in which a file is safe at once but each one means a wait."""
    room, saves = BoundedSemaphore(SAVES_AT_ONCE), []

    def save(name: str, content: "File[bytes]") -> None:
        room.acquire()
        saves.append(started := pool.submit(default_storage.save, name, content))
        started.add_done_callback(lambda _: room.release())

    with ThreadPoolExecutor(SAVES_AT_ONCE) as pool:
        yield save
    for each in saves:
        each.result()


def read_part(name: str, start: int, length: int) -> bytes:
    """Opening a file in S3 would fetch all of it."""
    if part := getattr(default_storage, "part", None):
        return bytes(part(name, start, length))
    with default_storage.open(name) as file:
        file.seek(start)
        return bytes(file.read(length))


def project_folder(project_id: int) -> str:
    """For the files that belong to one project alone: models, uploads and exports."""
    return f"projects/{project_id}"


def walk(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}".lstrip("/") for name in files)
    for name in folders:
        yield from walk(f"{folder}/{name}".lstrip("/"))


def delete_folder(folder: str) -> None:
    for name in walk(folder):
        default_storage.delete(name)
