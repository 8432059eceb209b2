"""List the files in a folder or an archive. Nothing is unpacked by its own name."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import stat
import tarfile
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.exceptions import ValidationError

from tagloom.core.validation import require
from tagloom.galleries.reports import ImageReport
from tagloom.galleries.sources import Source, is_plain, is_stray, natural_order

MAX_MEMBERS = 2_000_000
# Pictures hardly compress, and tables about twentyfold.
MAX_EXPANSION, ALWAYS_ALLOWED_BYTES = 200, 500_000_000
DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
PROJECT_HEADER = "tagloom-archive.json"  # only a project's archive has it
WHOLE_PROJECT = "it is a whole project: an administrator can unpack it under New project"
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)


def is_archive(path: str) -> bool:
    return path.lower().endswith(ARCHIVE_ENDINGS)


def is_project_archive(file: Path) -> bool:
    with suppress(*DAMAGE):
        if file.is_file():  # a pipe can be read only once
            with zipfile.ZipFile(file) as archive:
                return PROJECT_HEADER in archive.namelist()
    return False


def in_order(sources: list[Source]) -> list[Source]:
    folder_order = {name: natural_order(name) for name in {each.gallery for each in sources}}
    return sorted(sources, key=lambda each: (folder_order[each.gallery], natural_order(each.name)))


def file_source(file: Path, path: str) -> Source:
    def open_file() -> IO[bytes]:
        if not file.is_file():  # opening a pipe would wait for ever
            raise OSError(0, "not a regular file")
        return file.open("rb", buffering=0)

    return Source(path, open_file)


def in_folder(folder: Path, report: ImageReport) -> list[Source]:
    def unreadable(error: OSError) -> None:
        report.refuse(error.filename, f"it cannot be read ({error.strerror})")

    sources, entered = [], {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        folders[:] = [name for name in folders if not is_stray(name)]
        for name in folders.copy():
            link = Path(parent, name)
            if link.is_symlink():  # followed once, so that a loop of links ends
                if link.resolve() in entered:
                    folders.remove(name)
                entered.add(link.resolve())
        inside = Path(parent).relative_to(folder).as_posix()
        prefix = "" if inside == "." else f"{inside}/"
        sources += [file_source(Path(parent, n), prefix + n) for n in names if not is_stray(n)]
    return in_order(sources)


def unpacked(sources: list[Source], stack: ExitStack, report: ImageReport) -> list[Source]:
    """Put each archive's files where the archive is. They can be read until `stack` closes."""
    found = []
    for source in sources:
        if not is_archive(source.path):
            found.append(source)
            continue
        try:
            members = _members(source, stack, report)
        except ValidationError as error:
            report.refuse(source.path, error.messages[0])
        except DAMAGE as error:
            report.refuse(source.path, f"it is not a whole archive ({error})")
        else:
            found += in_order([replace(each, path=source.folder + each.path) for each in members])
    return found


def _members(archive: Source, stack: ExitStack, report: ImageReport) -> list[Source]:
    file = stack.enter_context(archive.open())
    most = max(MAX_EXPANSION * file.seek(0, io.SEEK_END), ALWAYS_ALLOWED_BYTES)
    file.seek(0)
    listing = _zip_members if archive.suffix == ".zip" else partial(_tar_members, archive.suffix)
    members, total = [], 0
    for number, (name, size, problem, opener) in enumerate(listing(file, most, stack)):
        total += size
        require(total <= most, f"it unpacks to more than {MAX_EXPANSION} times its size")
        require(number < MAX_MEMBERS, f"it has more than {MAX_MEMBERS:,} files")
        path = name.replace("\\", "/").removeprefix("./")
        require(path != PROJECT_HEADER, WHOLE_PROJECT)
        if not is_plain(path):
            problem = "its path leads out of its folder"
        elif is_stray(path):
            continue
        elif is_archive(path):
            problem = "it is an archive inside an archive"
        if problem:
            report.refuse(f"{archive.path}: {name}", problem)
        else:
            members.append(Source(path, opener))
    return members


Member = tuple[str, int, str, Callable[[], Any]]  # name, size, what is wrong with it, opener


def _zip_members(file: IO[bytes], most: int, stack: ExitStack) -> Iterator[Member]:
    archive = stack.enter_context(zipfile.ZipFile(file))
    for info in archive.infolist():
        problem = ""
        if stat.S_ISLNK(info.external_attr >> 16):
            problem = "it is a link"
        elif info.flag_bits & 1:
            problem = "it is encrypted"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            problem = "it is packed by another method than Deflate"
        name = info.filename
        if not info.flag_bits & 0x800:
            # By the standard it is in code page 437. macOS and Linux write UTF-8 all the same.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not info.is_dir():
            yield name, info.file_size, problem, partial(archive.open, info)


def _tar_members(suffix: str, file: IO[bytes], most: int, stack: ExitStack) -> Iterator[Member]:
    if suffix in DECOMPRESSORS:  # once, since a compressed stream cannot be read out of order
        plain = stack.enter_context(TemporaryFile())  # noqa: SIM115
        with DECOMPRESSORS[suffix](file) as packed:
            while block := packed.read(2**20):
                plain.write(block)
                require(plain.tell() <= most, f"it unpacks to over {MAX_EXPANSION} times its size")
        plain.seek(0)
        file = plain
    archive = stack.enter_context(tarfile.open(fileobj=file, mode="r:"))  # noqa: SIM115
    turn = threading.Lock()

    @contextmanager
    def open_member(info: tarfile.TarInfo) -> Iterator[IO[bytes]]:
        with TemporaryFile() as copy:
            with turn:  # all members share the archive's one position
                shutil.copyfileobj(archive.extractfile(info) or io.BytesIO(), copy)
            copy.seek(0)
            yield copy

    for info in archive:
        if not info.isdir():
            problem = "" if info.isfile() else "it is a link or a device"
            yield info.name, info.size, problem, partial(open_member, info)
