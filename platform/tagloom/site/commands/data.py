import threading
import time
from pathlib import Path
from typing import IO

import click
from django.core.exceptions import ValidationError
from tqdm import tqdm

from tagloom.exchange.exporting import export_csv
from tagloom.exchange.importing import Report, finish_import, scan
from tagloom.exchange.label_files import (
    read_labels,
    read_named,
    read_vocabulary,
    starter_vocabulary,
)
from tagloom.galleries.services import add_images
from tagloom.jobs import runner
from tagloom.jobs import services as jobs
from tagloom.jobs.models import BULK, Job, State
from tagloom.projects.models import Project
from tagloom.projects.services import create_project
from tagloom.site.commands.progress import TerminalProgress
from tagloom.suggestions import training


def find_project(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        return project
    known = ", ".join(Project.objects.values_list("slug", flat=True)[:20]) or "none yet"
    raise click.ClickException(f"There is no project “{slug}”. The projects are: {known}.")


@click.command("import")
@click.argument("slug")
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--labels", type=click.File("rb"), help="A CSV with the columns file and tags.")
@click.option("--tags", type=click.File("rb"), help="A vocabulary, one name a line.")
@click.option("--starter-tags", is_flag=True, help="Add a few hundred everyday tags.")
def import_(
    slug: str, path: Path, labels: IO[bytes] | None, tags: IO[bytes] | None, starter_tags: bool
) -> None:
    """Import a folder of pictures, into a new project if need be. Sub-folders are galleries."""
    rows, names = read_named(labels, read_labels), read_named(tags, read_vocabulary)
    if starter_tags:
        names += starter_vocabulary()
    report = Report()
    sources = scan(path, report)
    project = Project.objects.filter(slug=slug).first()
    if project is None and not sources:
        raise click.ClickException(f"There are no pictures in {path}.")
    project = project or create_project(Project(slug=slug, name=slug))
    with tqdm(
        total=len(sources), desc="Importing", unit=" files", disable=None, leave=False
    ) as bar:
        add_images(project, sources, report, bar.update)
    pictures_refused = len(report.problems)
    try:
        finish_import(project, names, rows, report)
    except ValidationError:
        del report.problems[pictures_refused:]  # the error speaks for all the rows
        raise
    finally:
        for problem in report.problems:
            click.echo(problem, err=True)
        click.echo(report.summary())


@click.command()
@click.argument("slug")
def train(slug: str) -> None:
    """Bring features, models and pre-annotations up to date."""
    project = find_project(slug)
    job = jobs.enqueue(training.train, project.pk)
    display = threading.Thread(target=show_progress, args=[job], daemon=True)
    display.start()
    # Whoever claims the job first runs it: this process, or a server's worker.
    while Job.objects.get(pk=job.pk).is_active:
        jobs.reclaim_abandoned()
        if claimed := jobs.claim(jobs.ready().filter(pk=job.pk), runner.command_name()):
            runner.run(claimed)
        else:
            time.sleep(0.2)
    display.join()
    job.refresh_from_db()
    if job.state == State.FAILED:
        raise click.ClickException(job.error)
    click.echo(f"{project} is up to date.")


def show_progress(job: Job) -> None:
    """Follow the job, or the one that it is waiting behind."""
    with TerminalProgress() as progress:
        while Job.objects.get(pk=job.pk).is_active:
            if active := jobs.running().filter(project=job.project_id, lane=BULK).first():
                progress.report(active.step, active.progress)
            time.sleep(0.2)


@click.command()
@click.argument("slug")
@click.option("--format", type=click.Choice(["csv"]), default="csv", expose_value=False)
@click.option("-o", "--output", type=click.File("wb", atomic=True), default="-")
def export(slug: str, output: IO[bytes]) -> None:
    """Write the resulting tags, to standard output by default."""
    project = find_project(slug)
    output.writelines(export_csv(project))


COMMANDS = (import_, train, export)
