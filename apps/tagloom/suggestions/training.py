"""The background jobs that keep a project's models current."""

from tagloom.jobs.kinds import Progress, job
from tagloom.projects.models import Project
from tagloom.suggestions import cooccurrence, preannotations


@job("Retrain suggestions", bulk=False)
def retrain(project: Project, progress: Progress) -> None:
    cooccurrence.train(project, progress)


@job("Pre-annotate images", bulk=True)
def preannotate(project: Project, progress: Progress) -> None:
    preannotations.update(project, progress)


@job("Train everything", bulk=True)
def train(project: Project, progress: Progress) -> None:
    # The RBM goes first, so that it is current even if the image model cannot be had.
    cooccurrence.train(project, progress)
    preannotations.update(project, progress)
