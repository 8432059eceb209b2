"""List, create and configure projects."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from tagloom.annotations.results import with_progress
from tagloom.console.forms import LwtpForm, NewProjectForm, SettingsForm
from tagloom.console.pages import for_manager, page
from tagloom.core.errors import explain
from tagloom.exchange.label_files import starter_vocabulary
from tagloom.projects import policy, services
from tagloom.projects.models import Project, Role
from tagloom.projects.vocabulary import with_tags
from tagloom.suggestions.lwtp_settings import change_lwtp_settings
from tagloom.suggestions.models import LwtpSettings
from tagloom.users.authentication import signed_in


def project_list(request: HttpRequest) -> HttpResponse:
    projects = policy.reachable(signed_in(request), Project.objects.all(), Role.MANAGER)
    return page(request, "projects", "Projects", projects=with_progress(projects))


def new_project(request: HttpRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if not form.is_valid():
        return page(request, "single_form", "New project", form=form, action="Create project")
    with transaction.atomic():
        project = services.create_project(form.project(), manager=signed_in(request))
        if form.cleaned_data["starter_tags"]:
            with_tags(project.revision, starter_vocabulary())
    return redirect("admin:import", project.slug)


@for_manager
def change_settings(request: HttpRequest, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=project)
    if not form.is_valid():
        return page(request, "single_form", "Settings", form=form, action="Save")
    services.change_project(project, **form.cleaned_data)
    messages.success(request, "The settings are saved.")
    return redirect("admin:overview", project.slug)


@for_manager
def change_lwtp(request: HttpRequest, project: Project) -> HttpResponse:
    user = signed_in(request)
    others = policy.reachable(user, Project.objects.exclude(pk=project.pk), Role.REVIEWER)
    form = LwtpForm(request.POST or None, instance=LwtpSettings.of(project)).offer(others)
    if form.is_valid():
        try:
            change_lwtp_settings(project, user, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, explain(error))
        else:
            messages.success(request, "The settings are saved.")
            return redirect("admin:overview", project.slug)
    return page(request, "single_form", "LWTP's steps", form=form, action="Save")
