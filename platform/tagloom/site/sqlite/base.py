import fcntl
import os
import sqlite3
import time
from contextlib import closing
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

# The log's file keeps this size, since overwriting a file syncs much faster than extending it.
CHECKPOINT_BYTES = 4_000_000
CHECKPOINT_PAUSE_S = 0.2


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """The same text, without Django's regular expression where no percent sign is escaped."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    """SQLite makes a blocked writer sleep and try again, so a busy one can starve the others.

    Here writers of all threads and processes wait on a file lock, and wake when it is their turn.
    """

    write_lock: int | None = None
    checkpointed_at = 0.0

    def create_cursor(self, name: Any = None) -> Any:
        return self.connection.cursor(factory=Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        try:
            # Whoever is next holds the gate, so the one who has just written cannot push in again.
            gate = self._lock("gate")
            try:
                self.write_lock = self._lock("lock")
            finally:
                os.close(gate)
            self._checkpoint_if_due()
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release_write_lock()
            raise

    def _lock(self, name: str) -> int:
        try:
            file = os.open(f"{self.settings_dict['NAME']}-{name}", os.O_CREAT | os.O_RDONLY, 0o644)
        except OSError as error:
            raise OperationalError(str(error)) from error
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except BaseException:
            os.close(file)
            raise
        return file

    def _set_autocommit(self, autocommit: bool) -> None:
        """Django turns autocommit back on at the end of every transaction."""
        self._release_write_lock()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> None:
        self._release_write_lock()
        super()._close()  # type: ignore[misc]

    def _release_write_lock(self) -> None:
        if self.write_lock is not None:
            os.close(self.write_lock)
            self.write_lock = None

    def _checkpoint_if_due(self) -> None:
        """Move the write-ahead log into the database while nobody can write.

        Before SQLite 3.51.3, a checkpoint that races with a write can corrupt the database
        (sqlite.org/wal.html, "The WAL-Reset Bug"). So automatic checkpoints are off, and a second
        connection makes them while this one holds SQLite's write lock.
        """
        if time.monotonic() - DatabaseWrapper.checkpointed_at < CHECKPOINT_PAUSE_S:
            return
        name = self.settings_dict["NAME"]
        try:
            if os.path.getsize(f"{name}-wal") <= CHECKPOINT_BYTES:  # noqa: PTH202  (Path is slow)
                return
        except FileNotFoundError:
            return
        with (
            self.wrap_database_errors,
            self.cursor() as cursor,
            closing(sqlite3.connect(name)) as helper,
        ):
            cursor.execute("BEGIN IMMEDIATE")
            try:
                helper.execute("PRAGMA wal_checkpoint(PASSIVE)")
            finally:
                cursor.execute("ROLLBACK")
        DatabaseWrapper.checkpointed_at = time.monotonic()
