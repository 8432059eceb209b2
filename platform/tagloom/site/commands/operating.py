from typing import IO

import click
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.base import SystemCheckError

from tagloom.site.backups import restore_backup, write_backup
from tagloom.site.commands.output import whole_file
from tagloom.site.commands.progress import TerminalProgress


def check_storage() -> None:
    try:
        default_storage.delete(default_storage.save("check", ContentFile(b"")))
        default_storage.exists("check")  # without the right to list, S3 refuses to say no
    except OSError as error:
        raise click.ClickException(f"The storage for pictures cannot be used: {error}") from error


@click.command()
@click.option("--deploy", is_flag=True, help="Also what a public server needs.")
def check(deploy: bool) -> None:
    """Check the settings, the database and the storage."""
    check_storage()
    if deploy and not settings.PUBLIC_URL.startswith("https:"):
        raise click.ClickException("A public server needs TAGLOOM_URL, with an https address.")
    try:
        call_command("check", deploy=deploy, databases=["default"], fail_level="WARNING")
    except SystemCheckError as error:
        raise click.ClickException(str(error)) from error


@click.command()
@click.argument("file")
def backup(file: str) -> None:
    """Write everything to one tar file. The server may go on running."""
    with TerminalProgress() as progress, whole_file(file, 0o600) as target:
        write_backup(target, progress)


@click.command()
@click.argument("file", type=click.File("rb"))
def restore(file: IO[bytes]) -> None:
    """Read a backup into a new installation."""
    with TerminalProgress() as progress:
        restore_backup(file, progress)
    click.echo("Restored. Start the server as usual.")
