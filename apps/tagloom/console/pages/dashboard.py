"""A project's front page, which keeps itself current."""

from datetime import datetime
from itertools import accumulate
from typing import Any

from django.contrib import messages
from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from tagloom.annotations.flags import open_flags
from tagloom.annotations.results import progress_of
from tagloom.console import charts
from tagloom.console.figures import Figures
from tagloom.console.pages.base import for_manager, page, telling
from tagloom.console.summary import summary_of
from tagloom.jobs import services as jobs
from tagloom.jobs.kinds import KINDS
from tagloom.jobs.models import Job, State
from tagloom.projects.models import Project
from tagloom.quality.models import Agreement
from tagloom.suggestions import training
from tagloom.users.authentication import signed_in

SOURCES = {
    "accepted": "The model's guesses",
    "picture": "Looks like it",
    "rbm": "Goes with the answers",
    "local": "On nearby images",
    "frequency": "Common tags",
    "api": "Shown by a program",
}
BUSIEST = 10
UNASKED = (training.retrain.name, training.embed_tags.name, training.preannotate.name)


def _jobs(project: Project) -> list[Job]:
    """The active ones, and the last of each kind."""
    newest = project.jobs.filter(ended_at__isnull=False).values("kind").annotate(last=Max("pk"))
    found = project.jobs.filter(Q(ended_at=None) | Q(pk__in=newest.values("last")))
    trained = project.jobs.filter(kind=training.train.name, state=State.DONE).last()
    if trained:  # a failure of these is no news once everything has been trained since
        found = found.exclude(kind__in=UNASKED, state=State.FAILED, ended_at__lt=trained.ended_at)
    return [job for job in found.order_by("-pk")[:40] if not KINDS[job.kind].routine]


def _per_hour(count: int, milliseconds: float) -> float | None:
    return count * 3_600_000 / milliseconds if milliseconds else None


def _work_charts(figures: Figures) -> dict[str, Any]:
    steps = [step | {"at": datetime.fromisoformat(step["at"])} for step in figures["over_time"]]
    totals = accumulate(step["submissions"] for step in steps)
    timed = [step for step in steps if step["active_ms"]]
    rates = {
        kind.title(): [
            (step["at"], _per_hour(step[kind], step["active_ms"]) or 0) for step in timed
        ]
        for kind in ("yes", "no")
    }
    active_ms = sum(step["active_ms"] for step in steps)
    offered = [each for each in figures["sources"] if each["shown"]]
    yeses = sum(each["accepted"] for each in figures["sources"])
    busiest = sorted(
        figures["people"].items(), key=lambda item: (-item[1]["submitted"], -item[1]["swept_pages"])
    )[:BUSIEST]
    return {
        "work": charts.lines(
            {"Submissions": [(s["at"], n) for s, n in zip(steps, totals, strict=True)]}
        ),
        "rates": charts.lines(rates),
        "per_hour": {
            k: _per_hour(sum(step[k] for step in steps), active_ms) for k in ("yes", "no")
        },
        "finish": figures["expected_finish"] and datetime.fromisoformat(figures["expected_finish"]),
        "top_tags": charts.bars((name, count, f"{count:,}") for name, count in figures["top_tags"]),
        "sources": charts.bars(
            (
                (
                    SOURCES.get(each["source"], each["source"]),
                    share,
                    f"{share:.0%} of {each['shown']:,}",
                )
                for each in offered
                for share in [each["accepted"] / each["shown"]]
            ),
            most=1,
        ),
        "suggested": sum(each["accepted"] for each in offered) / yeses
        if offered and yeses
        else None,
        "busiest": [
            (int(pk), person, _per_hour(person["submitted"], 1000 * person["active_seconds"]))
            for pk, person in busiest
            if person["submitted"] or person["swept_pages"]
        ],
        "swept": sum(person["swept_pages"] for person in figures["people"].values()),
        "suspects": sum(bool(person["habit"]) for person in figures["people"].values()),
    }


def _status(project: Project) -> dict[str, Any]:
    summary, scores = summary_of(project), list(project.model_scores.order_by("-pk")[:200])
    recalls = {"Found": [(score.created_at, score.recall) for score in reversed(scores)]}
    shown_jobs = _jobs(project)
    failed = [job for job in shown_jobs if job.state == State.FAILED and job.kind in UNASKED]
    return {
        "project": project,
        "progress": progress_of(project.pk),
        "members": project.memberships.count(),
        "flags": open_flags(project.pk).count(),
        "agreement": Agreement.objects.filter(project=project).defer("of_tags").first(),
        "score": scores[0] if scores else None,
        "scores": charts.lines(recalls, "{:.0%}".format),
        "jobs": shown_jobs,
        "model_failure": failed[0].error if failed else "",
        "has_worker": jobs.live_workers() > 0,
        "summary": summary,
        "suggested": None,  # until there is a summary
    } | (_work_charts(summary.figures) if summary else {})


@for_manager
def dashboard(request: HttpRequest, project: Project) -> HttpResponse:
    return page(request, "dashboard", project.name, **_status(project))


@for_manager
def status(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "console/status.html", _status(project))


@require_POST
@for_manager
def train(request: HttpRequest, project: Project) -> HttpResponse:
    jobs.enqueue(training.train, project.pk)
    messages.success(request, "Training is queued. Follow it under Background work, below.")
    return redirect("admin:overview", project.slug)


@require_POST
@for_manager
def change_job(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job, retrying = get_object_or_404(project.jobs, pk=job_id), "retry" in request.POST
    with telling(request, f"“{job.title}” is {'queued again' if retrying else 'cancelled'}."):
        (jobs.retry if retrying else jobs.cancel)(job, signed_in(request))
    return redirect("admin:overview", project.slug)
