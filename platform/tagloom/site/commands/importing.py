from pathlib import Path
from typing import IO, Any

import click
from django.core.exceptions import ValidationError

from tagloom.exchange import containers
from tagloom.exchange.archives import read_archive
from tagloom.exchange.formats.open_images import is_class_file
from tagloom.exchange.importing import Inputs, Options, Report, read_named, run_import
from tagloom.exchange.s3 import in_s3
from tagloom.galleries.sources import Source
from tagloom.projects.models import LogEntry, Project
from tagloom.projects.services import create_project
from tagloom.site.commands.progress import TerminalProgress
from tagloom.site.commands.projects import find_project

EXISTING = click.Path(exists=True, path_type=Path)


def _named(path: Path) -> Source:
    """It may be a pipe, since someone has asked for this very file."""
    return Source(path.name, lambda: path.open("rb"))


def _files(path: str, report: Report) -> list[Source]:
    if path.startswith("s3://"):
        return in_s3(path)
    found = EXISTING.convert(path, None, None)
    assert isinstance(found, Path)
    if containers.is_project_archive(found):  # before an empty project takes its name
        raise click.ClickException(f"{path} is a whole project. Open it with `tagloom unpack`.")
    return containers.in_folder(found, report) if found.is_dir() else [_named(found)]


@click.command("import")
@click.argument("slug")
@click.argument("path", required=False)
@click.option("--labels", type=EXISTING, multiple=True, help="A file, or a folder of sidecars.")
@click.option("--tags", type=EXISTING, multiple=True, help="A vocabulary, one name a line.")
@click.option("--starter-tags", is_flag=True, help="Add a few hundred everyday tags.")
@click.option("--partial", is_flag=True, help="Take labels as starting tags; leave images open.")
@click.option("--keywords/--no-keywords", default=True, help="Read those inside the pictures.")
@click.option(
    "--every",
    "every_seconds",
    type=click.FloatRange(0.01, 100_000),
    metavar="SECONDS",
    help="Cut videos at this rate, and not one frame a shot.",
)
@click.option("--preview", is_flag=True, help="Say what would happen, and change nothing.")
def import_(
    slug: str, path: str | None, labels: tuple[Path, ...], tags: tuple[Path, ...], **chosen: Any
) -> None:
    """Import a folder, an archive, a video or s3://BUCKET/PREFIX, into a new project if need be.

    Sub-folders are galleries. Without a PATH, add tags or labels to the images that are there.
    """
    options, report = Options(**chosen), Report()
    tables = [each for each in labels if not each.is_dir()]
    # Open Images keeps its names in a file beside the labels.
    beside = {n for each in tables for n in each.parent.glob("*.csv") if is_class_file(n.name)}
    inputs = Inputs(
        _files(path, report) if path else [],
        [_named(each) for each in (*tables, *beside.difference(tables))],
        [containers.in_folder(each, report) for each in labels if each.is_dir()],
        [_named(each) for each in tags],
    )
    read = read_named(inputs, options)
    if read.errors:
        raise ValidationError(read.errors)
    project = _project(slug, inputs, options)
    try:
        with TerminalProgress(quiet=True) as progress:
            run_import(project, inputs, read, options, progress, report)
    finally:
        for problem in report.problems:
            click.echo(problem, err=True)
        click.echo(("Preview. " if options.preview else "") + report.summary())
    if options.preview and report.new_tags:
        click.echo(
            f"New tags: {report.new_tags:,}, such as {', '.join(report.some_new_tags[:10])}."
        )
    if report.errors:
        raise click.ClickException("\n".join(["No labels were imported.", *report.errors]))


def _project(slug: str, inputs: Inputs, options: Options) -> Project | None:
    if Project.with_deleted.filter(slug=slug) or not inputs.files:
        project = find_project(slug)
    elif not any(f.is_picture or f.is_video or containers.is_archive(f.path) for f in inputs.files):
        raise click.ClickException("There are no pictures, videos or archives to import there.")
    elif options.preview:
        return None
    else:
        project = create_project(Project(slug=slug, name=slug))
    if not options.preview:
        LogEntry.add(project.pk, None, "Imported files")
    return project


@click.command()
@click.argument("archive", type=click.File("rb"))
@click.argument("slug", default="")
@click.option("--same-people", is_flag=True, help="Accounts of the same names here are theirs.")
def unpack(archive: IO[bytes], slug: str, same_people: bool) -> None:
    """Make a project from what `export --format archive` has written."""
    with TerminalProgress() as progress:
        project = read_archive(archive, slug, progress, same_people=same_people)
    click.echo(f"Made the project {project.slug}.")
