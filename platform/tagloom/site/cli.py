"""The `tagloom` command."""

from typing import Any

import click
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.db import OperationalError
from django.utils.module_loading import import_string

from tagloom.site.startup import create_privately, load_django, migrate

# Each is imported when it is used.
COMMANDS = {
    "serve": "serving.serve",
    "worker": "serving.worker",
    "check": "operating.check",
    "backup": "operating.backup",
    "restore": "operating.restore",
    "adduser": "accounts.adduser",
    "password": "accounts.password",
    "import": "importing.import_",
    "unpack": "importing.unpack",
    "export": "exporting.export",
    "train": "training.train",
    "evaluate": "evaluation.evaluate",
}
WITHOUT_MIGRATING = ("backup", "restore")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        where = COMMANDS.get(cmd_name)
        return where and import_string(f"tagloom.site.commands.{where}")

    def invoke(self, ctx: click.Context) -> Any:
        from rest_framework import serializers

        from tagloom.core.errors import explain
        from tagloom.jobs.kinds import JobError

        try:
            return super().invoke(ctx)
        except (ValidationError, serializers.ValidationError) as error:
            raise click.ClickException(explain(error)) from error
        except (ImproperlyConfigured, JobError) as error:
            raise click.ClickException(str(error)) from error
        except OperationalError as error:
            raise click.ClickException(f"The database cannot be used: {error}") from error


@click.group(cls=Commands)
@click.version_option(package_name="tagloom")
@click.pass_context
def tagloom(context: click.Context) -> None:
    """Crowd tagging of images, with suggestions that learn from every answer.

    Data is kept in the folder that TAGLOOM_HOME names, or else in your user data folder.
    """
    create_privately()
    if context.invoked_subcommand not in WITHOUT_MIGRATING:
        migrate()


def main() -> None:
    try:
        load_django()
    except OSError as error:
        raise SystemExit(f"Error: The data folder cannot be used: {error}") from error
    except ImproperlyConfigured as error:
        raise SystemExit(f"Error: {error}") from error
    tagloom()
