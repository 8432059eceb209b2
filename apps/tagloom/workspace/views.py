from typing import Any
from urllib.parse import urlencode

import orjson
from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tagloom.annotations.models import Submission
from tagloom.annotations.results import progress_of
from tagloom.dispatch.admission import Admission, complete
from tagloom.dispatch.leases import lease_first
from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.quality.feedback import corrections, replies
from tagloom.quality.review import Queue
from tagloom.studies import services as studies
from tagloom.studies.models import QUESTIONS
from tagloom.users.authentication import signed_in
from tagloom.workspace.desk import Desk, parse

PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete"

# Named in the page, so that the browser fetches them together and not one import after another.
MODULES = {
    page: [
        path.relative_to(settings.FRONTEND / "static").as_posix()
        for folder in ("shared", page)
        for path in sorted((settings.FRONTEND / "static/tagloom/js" / folder).glob("*.js"))
        if path.stem != "types"
    ]
    for page in ("workspace", "sweep", "review")
}


class RatingsForm(forms.Form):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for topic, statement in QUESTIONS.items():
            scale = [(number, number) for number in range(1, 6)]
            self.fields[topic] = forms.TypedChoiceField(
                label=statement, choices=scale, coerce=int, widget=forms.RadioSelect
            )


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context = {
        "projects": [
            (each, progress_of(each.pk), each.images.order_by("pk")[:4])
            for each in policy.reachable(user, Project.objects.all())
        ],
        "may_create_projects": policy.may_create_projects(user),
    }
    return render(request, "workspace/home.html", context)


def _desk_page(request: HttpRequest, name: str, desk: Desk, **context: Any) -> HttpResponse:
    project, role = desk.access()
    context |= {
        "project": project,
        "modules": MODULES[name],
        "sweeps": not Admission(project.revision, desk.user, role).entrant,
        "reviews": role.includes(Role.REVIEWER),
        "manages": role == Role.MANAGER,
        "feedback": len(corrections(project.revision, desk.user))
        + replies(project.pk, desk.user).count(),
    }
    return render(request, f"workspace/{name}.html", context)


@never_cache
@login_required
def workspace(request: HttpRequest, slug: str) -> HttpResponse:
    """The first image comes with the page, so that it shows before any script has loaded."""
    desk = Desk(signed_in(request), slug)
    # With none, the page delivers its unsent work, asks again, and is told why.
    image_id = lease_first(desk.project_id, desk.user, desk.access()[1])
    submitted = Submission.objects.filter(project=desk.project_id, user=desk.user).count()
    return _desk_page(request, "workspace", desk, submitted=submitted, **desk.show(image_id))


@never_cache
@login_required
def sweep(request: HttpRequest, slug: str) -> HttpResponse:
    return _desk_page(request, "sweep", Desk(signed_in(request), slug))


@never_cache
@login_required
def review(request: HttpRequest, slug: str) -> HttpResponse:
    desk = Desk(signed_in(request), slug)
    desk.access(Role.REVIEWER)
    return _desk_page(request, "review", desk, queues=Queue.values)


@login_required
def feedback(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    project, _ = policy.fetch_project(user, slug)
    found = {"corrections": corrections(project.revision, user), "flags": replies(project.pk, user)}
    return render(request, "workspace/feedback.html", {"project": project} | found)


@never_cache
@login_required
def rate(request: HttpRequest, slug: str) -> HttpResponse:
    project, _ = policy.fetch_project(signed_in(request), slug)
    block, form = (
        studies.current_block(project.revision, signed_in(request)),
        RatingsForm(request.POST or None),
    )
    if block and studies.is_over(block):
        if not form.is_valid():
            return render(
                request, "workspace/rate.html", {"project": project, "form": form, "turn": block}
            )
        studies.end_block(block, form.cleaned_data)
    return redirect("workspace", slug)


@never_cache
@login_required
def done(request: HttpRequest, slug: str) -> HttpResponse:
    project, role = policy.fetch_project(signed_in(request), slug)
    entrant = complete(Admission(project.revision, signed_in(request), role))
    if entrant is None:
        return redirect("workspace", slug)
    code, address = entrant.invitation.completion_code, entrant.invitation.completion_url
    if code and entrant.participant_id and not address:
        address = f"{PROLIFIC_COMPLETION}?{urlencode({'cc': code})}"
    return render(
        request, "workspace/done.html", {"project": project, "code": code, "address": address}
    )


@require_POST
def message(request: HttpRequest, slug: str) -> HttpResponse:
    """The socket's messages, one a request, for networks that block WebSockets."""
    if not request.user.is_authenticated:
        return HttpResponse(status=401)
    reply = Desk(signed_in(request), slug).reply(parse(request.body))
    return HttpResponse(orjson.dumps(reply), content_type="application/json")
