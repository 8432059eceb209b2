"""A project's front page: progress, background jobs and the export."""

from typing import Any

from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from tagloom.annotations.flags import resolve_flag
from tagloom.annotations.models import Flag
from tagloom.annotations.results import with_progress
from tagloom.console.pages import for_manager, page
from tagloom.exchange.exporting import export_csv
from tagloom.jobs.kinds import KINDS
from tagloom.jobs.models import State
from tagloom.jobs.services import enqueue
from tagloom.projects.models import Project
from tagloom.suggestions import cooccurrence, training


def _status(project: Project) -> dict[str, Any]:
    newest = project.jobs.filter(ended_at__isnull=False).values("kind").annotate(last=Max("pk"))
    jobs = project.jobs.filter(Q(ended_at=None) | Q(pk__in=newest.values("last")))
    # A failure is no news once everything has been trained since.
    if trained := project.jobs.filter(kind=training.train.name, state=State.DONE).last():
        jobs = jobs.exclude(state=State.FAILED, ended_at__lt=trained.ended_at)
    model = cooccurrence.current(project.revision)
    return {
        "project": with_progress(Project.objects.filter(pk=project.pk)).get(),
        "tags": project.tags.count(),
        "tags_in_rbm": len(model.rbm_tag_ids) if model else 0,
        "flags": Flag.objects.filter(image__project=project, resolved_at=None)
        .select_related("image", "user")
        .order_by("-pk")[:50],
        "members": project.memberships.count(),
        "jobs": [(KINDS[job.kind].title, job) for job in jobs.order_by("-pk")],
    }


@for_manager
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    return page(request, "overview", project.name, **_status(project))


@for_manager
def status(request: HttpRequest, project: Project) -> HttpResponse:
    """The part of the overview that the page keeps fetching."""
    return render(request, "console/status.html", _status(project))


@require_POST
@for_manager
def train(request: HttpRequest, project: Project) -> HttpResponse:
    enqueue(training.train, project.pk)
    return redirect("admin:overview", project.slug)


@require_POST
@for_manager
def resolve(request: HttpRequest, project: Project, flag_id: int) -> HttpResponse:
    resolve_flag(project, flag_id)
    return redirect("admin:overview", project.slug)


@for_manager
def export(request: HttpRequest, project: Project) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        export_csv(project),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{project.slug}.csv"'},
    )
