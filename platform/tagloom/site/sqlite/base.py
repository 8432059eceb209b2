import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

CHECKPOINT_BYTES = 4_000_000
CHECKPOINT_PAUSE_S = 1


class DatabaseWrapper(base.DatabaseWrapper):
    # SQLite makes a blocked writer sleep and try again, up to 100 ms at a time. Threads of one
    # process queue here instead, and wake the moment that it is their turn.
    write_lock = threading.Lock()
    holds_write_lock = False
    checkpointed_at = 0.0

    def _start_transaction_under_autocommit(self) -> None:
        self.holds_write_lock = self.write_lock.acquire(timeout=self.timeout)
        try:
            self._checkpoint_if_due()
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release_write_lock()
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        """Django turns autocommit back on at the end of every transaction."""
        self._release_write_lock()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> None:
        self._release_write_lock()
        super()._close()  # type: ignore[misc]

    @property
    def timeout(self) -> Any:
        return self.settings_dict["OPTIONS"]["timeout"]

    def _release_write_lock(self) -> None:
        if self.holds_write_lock:
            self.holds_write_lock = False
            self.write_lock.release()

    def _checkpoint_if_due(self) -> None:
        """Move the write-ahead log into the database while nobody can write.

        Before SQLite 3.51.3, a checkpoint that races with a write can corrupt the database
        (sqlite.org/wal.html, "The WAL-Reset Bug"). So automatic checkpoints are off, and a second
        connection makes them while this one holds SQLite's write lock.
        """
        if time.monotonic() - DatabaseWrapper.checkpointed_at < CHECKPOINT_PAUSE_S:
            return
        name = self.settings_dict["NAME"]
        log = Path(f"{name}-wal")
        if not log.exists() or log.stat().st_size < CHECKPOINT_BYTES:
            return
        with self.cursor() as cursor, closing(sqlite3.connect(name)) as helper:
            cursor.execute("BEGIN IMMEDIATE")
            try:
                helper.execute("PRAGMA wal_checkpoint(PASSIVE)")
            finally:
                cursor.execute("ROLLBACK")
        DatabaseWrapper.checkpointed_at = time.monotonic()
