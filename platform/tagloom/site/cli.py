"""The `tagloom` command."""

from typing import Any

import click
from django.core.exceptions import ValidationError
from django.db import OperationalError

from tagloom.site.startup import load_django, migrate


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from tagloom.core.errors import explain

        try:
            return super().invoke(ctx)
        except ValidationError as error:
            raise click.ClickException(explain(error)) from error
        except OperationalError as error:
            raise click.ClickException(f"The database cannot be used: {error}") from error


@click.group(cls=Commands)
@click.version_option(package_name="tagloom")
def tagloom() -> None:
    """Crowd tagging of images, with suggestions that learn from every answer.

    Data is kept in the folder that TAGLOOM_HOME names, or else in your user data folder.
    """
    migrate()


def main() -> None:
    try:
        load_django()
    except OSError as error:
        raise SystemExit(f"Error: The data folder cannot be used: {error}") from error
    from tagloom.site.commands import accounts, data, evaluation, serving

    for module in (accounts, data, evaluation, serving):
        for command in module.COMMANDS:
            tagloom.add_command(command)
    tagloom()
