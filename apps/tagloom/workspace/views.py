from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tagloom.annotations.results import with_progress
from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.users.authentication import signed_in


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


@login_required
def workspace(request: HttpRequest, slug: str) -> HttpResponse:
    project, _ = policy.fetch_project(signed_in(request), slug)
    return render(request, "workspace/workspace.html", {"project": project})
