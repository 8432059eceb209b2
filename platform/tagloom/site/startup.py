"""What every command does first: load Django, and bring the database up to date."""

import fcntl
import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def load_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagloom.site.settings")
    # The matrices are small, and idle BLAS threads spin on cores that annotators need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    django.setup()


def migrate() -> None:
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # commands may be started together
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
