"""Folders and batches in Django's storage API, which knows only single files."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext

from django.core.files import File
from django.core.files.storage import default_storage

Save = Callable[[str, "File[bytes]"], object]


def saving_together() -> AbstractContextManager[Save]:
    """For many files, from any thread. They are safely stored once the block has ended."""
    batch = getattr(default_storage, "batch", None)  # S3 has no use for one
    return batch() if batch else nullcontext(default_storage.save)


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
