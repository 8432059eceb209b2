import shutil
import sys
from typing import IO, Any

import click
from django.core.files.storage import default_storage

from tagloom.annotations.filters import State
from tagloom.core.validation import require, validated
from tagloom.exchange.exporting import FORMAT_CHOICES, ExportOptions, suffix_of, write_export
from tagloom.exchange.exports import make_export, new_export
from tagloom.projects.models import Project
from tagloom.site.commands.output import whole_file
from tagloom.site.commands.progress import TerminalProgress
from tagloom.site.commands.projects import find_project

FILTERS = ("tag", "any_tag", "not_tag", "gallery", "state", "annotator", "min_confidence")


@click.command()
@click.argument("slug")
@click.option("--format", type=click.Choice(list(FORMAT_CHOICES)), default="csv", show_default=True)
@click.option("-o", "--output", default="-", help="A file. Default: standard output.")
@click.option("--images", is_flag=True, help="Make a zip archive that has the pictures too.")
@click.option("--answers", is_flag=True, help="Each person's answers, in place of the results.")
@click.option("--machine-above", type=float, help="Add the model's guesses from this probability.")
@click.option("--split", metavar="80/10/10", help="Percentages for training, validation, testing.")
@click.option(
    "--keep-together", type=click.Choice(["galleries", "duplicates"]), default="galleries"
)
@click.option("--seed", type=int, default=0, help="Chooses the split.")
@click.option("--tag", multiple=True, help="Only images with all of these.")
@click.option("--any-tag", multiple=True, help="Only images with one of these.")
@click.option("--not-tag", multiple=True, help="Only images with none of these.")
@click.option("--gallery")
@click.option("--state", type=click.Choice(State.values))
@click.option("--annotator", help="Only images that this person has submitted.")
@click.option("--min-confidence", type=float)
@click.option("--freeze", metavar="NAME", help="Also keep it as a named version.")
@click.option("--version", metavar="NAME", help="Write a version that was kept.")
def export(slug: str, output: str, freeze: str | None, version: str | None, **chosen: Any) -> None:
    """Write the resulting tags, or the whole project."""
    project = find_project(slug)
    narrowing = {name: chosen.pop(name) for name in FILTERS}
    chosen["filter"] = {name: value for name, value in narrowing.items() if value not in (None, ())}
    chosen["split"] = chosen["split"] and chosen["split"].split("/")
    options = validated(ExportOptions, chosen)
    is_binary = version or suffix_of(options) in (".zip", ".xlsx")
    require(not (is_binary and output == "-" and sys.stdout.isatty()), "Name a file with -o.")
    with TerminalProgress(quiet=True) as progress, whole_file(output) as file:
        if freeze:
            make_export.work(project, progress, new_export(project, None, options, freeze).pk)
        if name := freeze or version:
            _copy_version(project, name, file)
        else:
            write_export(project, options, file, progress)


def _copy_version(project: Project, name: str, target: IO[bytes]) -> None:
    found = project.exports.filter(name=name).exclude(sha256="").first()
    if found is None:
        raise click.ClickException(f"The project has no version “{name}”.")
    with default_storage.open(found.file_name) as file:
        shutil.copyfileobj(file, target)
    click.echo(f"SHA-256: {found.sha256}", err=True)
