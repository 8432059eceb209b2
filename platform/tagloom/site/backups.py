"""An installation in one tar file: the database, the secret key and the stored files."""

import io
import os
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from tagloom.core.storage import Save, saving_together, walk
from tagloom.core.validation import require
from tagloom.galleries.sources import is_plain
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import Project
from tagloom.users.models import User

FILES, KEY = "files/", "secret_key"
END = "complete"  # the last member: a tar file that is cut short can look whole
FILES_AT_ONCE, IN_MEMORY_BYTES = 500, 20_000_000


def copy_sqlite(target: Path) -> None:
    """A consistent copy, made while others write."""
    with (
        closing(sqlite3.connect(connection.settings_dict["NAME"])) as source,
        closing(sqlite3.connect(target)) as copy,
    ):
        source.backup(copy)


def write_backup(target: IO[bytes], progress: Progress) -> None:
    """The database comes first. A file is stored before any row names it, so none is missed."""
    # A mistyped folder must not put an empty backup in the place of a good one.
    require(
        connection.introspection.table_names()
        and (User.objects.exists() or Project.with_deleted.exists()),
        "This installation is empty. Check TAGLOOM_HOME and DATABASE_URL.",
    )
    with (
        TemporaryDirectory(dir=settings.HOME) as folder,
        tarfile.open(fileobj=target, mode="w|") as tar,
    ):

        def add(name: str, content: IO[bytes], size: int) -> None:
            member = tarfile.TarInfo(name)
            member.size, member.mode = size, 0o600
            tar.addfile(member, content)
            _forget_members(tar)

        progress.report("Copying the database")
        dump = Path(folder, "database")
        if connection.vendor == "sqlite":
            copy_sqlite(dump)
        else:
            _postgresql("pg_dump", "--format=custom", f"--file={dump}")
        with dump.open("rb") as content:
            add(f"database.{connection.vendor}", content, dump.stat().st_size)
        add(KEY, io.BytesIO(key := settings.SECRET_KEY.encode()), len(key))
        progress.report("Copying the files")
        for name in walk(""):
            with suppress(FileNotFoundError), default_storage.open(name) as file:  # an old model
                add(FILES + name, file, file.size)
        add(END, io.BytesIO(), 0)


def restore_backup(source: IO[bytes], progress: Progress) -> None:
    """The database comes last, so a restore that fails leaves one that can be tried again."""
    require(
        not connection.introspection.table_names(),
        "This database has been set up already. Restore into a new data folder or database.",
    )
    progress.report("Restoring the files")
    with TemporaryDirectory(dir=settings.HOME) as folder:
        dump, others = Path(folder, "database"), dict[str, bytes]()

        def restore(member: tarfile.TarInfo, content: IO[bytes], save: Save) -> None:
            if member.name.startswith(FILES) and is_plain(member.name):
                name = member.name.removeprefix(FILES)
                if member.size <= IN_MEMORY_BYTES:
                    save(name, ContentFile(content.read()))
                    return
                with TemporaryFile(dir=folder) as file:
                    shutil.copyfileobj(content, file)
                    default_storage.save(name, File(file))
            elif member.name.startswith("database."):
                require(
                    member.name == f"database.{connection.vendor}",
                    "The backup is of another kind of database. Move projects as archives.",
                )
                with dump.open("wb") as file:
                    shutil.copyfileobj(content, file)
            elif member.name in (KEY, END):
                others[member.name] = content.read()

        try:
            with tarfile.open(fileobj=source, mode="r|*") as tar:
                members = iter(tar.next, None)
                for first in members:
                    with saving_together() as save:
                        for member in chain([first], islice(members, FILES_AT_ONCE)):
                            if member.isfile() and (content := tar.extractfile(member)):
                                restore(member, content, save)
                    _forget_members(tar)
        except tarfile.TarError as error:
            raise ValidationError(f"This is not a whole backup ({error}).") from error
        require(END in others and others.get(KEY) and dump.exists(), "This is not a whole backup.")
        progress.report("Restoring the database")
        (settings.HOME / "secret_key").touch(0o600)
        (settings.HOME / "secret_key").write_bytes(others[KEY])
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(dump)) as copy:
                copy.backup(connection.connection)
        else:
            _postgresql(
                "pg_restore", "--no-owner", "--no-privileges", "--single-transaction", str(dump)
            )


def _forget_members(tar: Any) -> None:
    """It would keep a record of each of millions of files."""
    tar.members.clear()


def _postgresql(program: str, *arguments: str) -> None:
    from psycopg.conninfo import make_conninfo

    require(shutil.which(program), f"This needs {program}, from PostgreSQL's client programs.")
    own = connection.settings_dict
    parts = {"dbname": own["NAME"], "user": own["USER"], "host": own["HOST"], "port": own["PORT"]}
    target = make_conninfo(**{name: str(v) for name, v in (parts | own["OPTIONS"]).items() if v})
    done = subprocess.run(
        [program, f"--dbname={target}", *arguments],
        env=os.environ | ({"PGPASSWORD": own["PASSWORD"]} if own["PASSWORD"] else {}),
        capture_output=True,
        text=True,
    )
    require(done.returncode == 0, f"{program} has failed: {done.stderr.strip()}")
