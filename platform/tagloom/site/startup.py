"""What every command does first: load Django, and bring the database up to date."""

import fcntl
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from tagloom.site.sqlite.statistics import describe_images

MIGRATION_LOCK = 0x7461676C


def load_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagloom.site.settings")
    # The matrices are small, and idle BLAS threads spin on cores that annotators need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules live for good, so the collector need not search them, now or in later pauses.
    gc.set_threshold(20_000)
    django.setup()
    gc.freeze()


def create_privately() -> None:
    """A folder that was there before may be open to all. SQLite's other files copy this mode."""
    if connection.vendor == "sqlite":
        with suppress(OSError):  # it exists, or SQLite will tell what is wrong
            Path(connection.settings_dict["NAME"]).touch(0o600, exist_ok=False)


def migrate() -> None:
    with _alone():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        own = {app for app, _ in loader.disk_migrations}
        if newer := [
            m for m in loader.applied_migrations if m[0] in own and m not in loader.disk_migrations
        ]:
            raise ImproperlyConfigured(
                f"This data was written by a newer Tagloom (it has {'.'.join(newer[0])}), and is "
                "left as it is. Install that version, or restore an older backup."
            )
        if not executor.migration_plan(loader.graph.leaf_nodes()):
            return
        if loader.applied_migrations and connection.vendor == "sqlite":
            from tagloom.site.backups import copy_sqlite

            (settings.HOME / "backups").mkdir(0o700, exist_ok=True)
            copy_sqlite(
                settings.HOME / f"backups/before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            )
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        if connection.vendor == "sqlite":
            describe_images()


@contextmanager
def _alone() -> Iterator[None]:
    """Commands may be started together, with PostgreSQL also on several machines."""
    if connection.vendor == "sqlite":
        with (settings.HOME / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
