import click

from tagloom.dispatch.recount import recount
from tagloom.exchange.applying import apply_labels
from tagloom.jobs.runner import finish_all, see_through
from tagloom.jobs.services import enqueue
from tagloom.site.commands.progress import TerminalProgress
from tagloom.site.commands.projects import find_project
from tagloom.suggestions import training


@click.command()
@click.argument("slug")
def train(slug: str) -> None:
    """Bring features, consensus, models and pre-annotations up to date."""
    project = find_project(slug)
    with TerminalProgress() as progress:
        finish_all(project.pk, [apply_labels, recount], progress)
        job = see_through(enqueue(training.train, project.pk), progress)
    if job.error:
        raise click.ClickException(job.error)
    click.echo(f"{project} is up to date.")
