import shutil
import sys
from pathlib import Path
from typing import IO, Any

import click
from click.core import ParameterSource
from django.core.files.storage import default_storage

from tagloom.annotations.filters import State
from tagloom.core.validation import require, validated
from tagloom.exchange.containers import ARCHIVE_ENDINGS
from tagloom.exchange.exporting import FORMAT_CHOICES, ExportOptions, suffix_of, write_export
from tagloom.exchange.exports import make_export, new_export
from tagloom.exchange.models import Export
from tagloom.projects.models import Project
from tagloom.site.commands.output import whole_file
from tagloom.site.commands.progress import TerminalProgress
from tagloom.site.commands.projects import find_project

FILTERS = ("tag", "any_tag", "not_tag", "gallery", "state", "annotator", "min_confidence")
BY_SUFFIX = {".csv": "csv", ".xlsx": "xlsx", ".json": "label-studio", ".xml": "cvat"}
NEVER_WRITTEN = (".gz", ".jsonl", ".ods", ".parquet", ".tsv", ".xls", ".xmp")
TELLING = (*BY_SUFFIX, *ARCHIVE_ENDINGS, *NEVER_WRITTEN)  # they promise some kind of content


@click.command()
@click.argument("slug")
@click.option(
    "--format", type=click.Choice(list(FORMAT_CHOICES)), help="Default: as -o is named, or csv."
)
@click.option("-o", "--output", default="-", help="A file. Default: standard output.")
@click.option("--images", is_flag=True, help="Make a zip archive that has the pictures too.")
@click.option("--answers", is_flag=True, help="Each person's answers, in place of the results.")
@click.option("--machine-above", type=float, help="Add the model's guesses from this probability.")
@click.option("--split", metavar="80/10/10", help="Training, validation, testing; or as 80/20.")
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
    if version:
        _refuse_others()
        kept = _find_version(project, version)
        _check_output(output, suffix_of(kept.options), "Change the name.")
        with whole_file(output) as file:
            _copy_version(kept, file)
        return
    narrowing = {name: chosen.pop(name) for name in FILTERS}
    chosen["filter"] = {name: value for name, value in narrowing.items() if value not in (None, ())}
    chosen["split"] = chosen["split"] and chosen["split"].split("/")
    chosen["format"] = chosen["format"] or BY_SUFFIX.get(Path(output).suffix.lower(), "csv")
    options = validated(ExportOptions, chosen)
    _check_output(output, suffix_of(options), "Change the name, or --format or --images.")
    with TerminalProgress(quiet=True) as progress, whole_file(output) as file:
        if freeze:
            make_export.work(project, progress, new_export(project, None, options, freeze).pk)
            _copy_version(_find_version(project, freeze), file)
        else:
            write_export(project, options, file, progress)


def _refuse_others() -> None:
    context = click.get_current_context()
    for name in sorted(context.params.keys() - {"slug", "output", "version"}):
        require(
            context.get_parameter_source(name) == ParameterSource.DEFAULT,
            f"A version is written as it was kept. Leave out --{name.replace('_', '-')}.",
        )


def _check_output(name: str, suffix: str, advice: str) -> None:
    is_binary = suffix in (".zip", ".xlsx")
    require(not (is_binary and name == "-" and sys.stdout.isatty()), "Name a file with -o.")
    promises = name.lower().endswith((*TELLING, ".txt") if is_binary else TELLING)
    require(
        not promises or name.lower().endswith(suffix),
        f"This export is a {suffix} file, so “{name}” would mislead. {advice}",
    )


def _find_version(project: Project, name: str) -> Export:
    if found := project.exports.filter(name=name).exclude(sha256="").first():
        return found
    raise click.ClickException(f"The project has no version “{name}”.")


def _copy_version(version: Export, target: IO[bytes]) -> None:
    with default_storage.open(version.file_name) as file:
        shutil.copyfileobj(file, target)
    click.echo(f"SHA-256: {version.sha256}", err=True)
