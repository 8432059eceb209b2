"""Keep the dashboard's figures current for as long as someone looks at them."""

from django.db import transaction
from django.utils import timezone

from tagloom.console.figures import add_up
from tagloom.console.models import Summary
from tagloom.jobs.kinds import Progress, Unwatched, job
from tagloom.jobs.services import enqueue_rested
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import vocabulary_at

# Below these, adding up is quicker than asking a worker.
QUICK_CHANGES, QUICK_TAGS = 6000, 1000


def _stamp(revision: Revision) -> int:
    counters = "vocabulary", "order", "results", "training", "rules", "submissions"
    return sum(getattr(revision, counter) for counter in counters)


@job("Add up the dashboard", routine=True)
def summarise(project: Project, progress: Progress) -> None:
    stamp = _stamp(Revision.read(project.pk))
    summary = Summary(project=project, stamp=stamp, figures=add_up(project), made_at=timezone.now())
    with transaction.atomic():
        Revision.lock(project.pk)
        summary.save()


def summary_of(project: Project) -> Summary | None:
    """The latest there is. For a large project it may be a little old, or not made yet."""
    stored, revision = Summary.objects.filter(project=project), project.revision
    summary = stored.first()
    if summary and summary.stamp == _stamp(revision):
        return summary
    small = revision.results + revision.submissions <= QUICK_CHANGES
    if small and len(vocabulary_at(revision)) <= QUICK_TAGS:
        summarise.work(project, Unwatched())
        return stored.first()
    enqueue_rested(summarise, project.pk)
    return summary
