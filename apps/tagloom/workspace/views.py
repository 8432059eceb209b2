import orjson
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tagloom.annotations.results import with_progress
from tagloom.dispatch.services import lease_next
from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.users.authentication import signed_in
from tagloom.workspace.desk import Desk

# Named in the page, so that the browser fetches them together and not one import after another.
MODULES = {
    page: [
        path.relative_to(settings.FRONTEND / "static").as_posix()
        for folder in ("shared", page)
        for path in sorted((settings.FRONTEND / "static/tagloom/js" / folder).glob("*.js"))
        if path.stem != "types"
    ]
    for page in ("workspace", "sweep")
}


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    projects = with_progress(policy.reachable(user, Project.objects.all()))
    context = {
        "projects": [(each, each.images.order_by("pk")[:4]) for each in projects],
        "managed": set(policy.reachable(user, Project.objects.all(), Role.MANAGER)),
        "may_create_projects": policy.may_create_projects(user),
    }
    return render(request, "workspace/home.html", context)


@never_cache
@login_required
def workspace(request: HttpRequest, slug: str) -> HttpResponse:
    """The first image comes with the page, so that it shows before any script has loaded."""
    desk = Desk(signed_in(request), slug)
    context = {"project": desk.project(), "modules": MODULES["workspace"]}
    context |= desk.show(lease_next(desk.project_id, desk.user))
    return render(request, "workspace/workspace.html", context)


@never_cache
@login_required
def sweep(request: HttpRequest, slug: str) -> HttpResponse:
    project, _ = policy.fetch_project(signed_in(request), slug)
    return render(
        request, "workspace/sweep.html", {"project": project, "modules": MODULES["sweep"]}
    )


@require_POST
def message(request: HttpRequest, slug: str) -> HttpResponse:
    """The socket's messages, one a request, for networks that block WebSockets."""
    if not request.user.is_authenticated:
        return HttpResponse(status=401)
    reply = Desk(signed_in(request), slug).reply(request.body)
    return HttpResponse(orjson.dumps(reply), content_type="application/json")
