"""List and create projects, and deal with deleted ones."""

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from tagloom.annotations.results import progress_of
from tagloom.console.forms import Lines, Themed
from tagloom.console.pages.base import page, telling
from tagloom.curation.bin import is_being_purged, restore_project, start_purging_project
from tagloom.exchange.formats.vocabulary import starter_vocabulary
from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.projects.services import create_project
from tagloom.projects.tags import add_tags
from tagloom.users.authentication import signed_in


class NewProjectForm(Themed, forms.Form):
    name = forms.CharField(max_length=200)
    starter_tags = forms.BooleanField(
        label="Start with a few hundred everyday tags", required=False, initial=True
    )
    names = Lines(
        label="Your own tags",
        required=False,
        help_text="Paste them, one a line. You can add more later, and so can annotators.",
    )


def project_list(request: HttpRequest) -> HttpResponse:
    projects = list(policy.reachable(signed_in(request), Project.with_deleted.all(), Role.MANAGER))
    return page(
        request,
        "projects",
        "Projects",
        projects=[(each, progress_of(each.pk)) for each in projects if not each.deleted_at],
        deleted=[each for each in projects if each.deleted_at],
    )


def new_project(request: HttpRequest) -> HttpResponse:
    @transaction.atomic
    def create(name: str, starter_tags: bool, names: list[str]) -> Project:
        project = create_project(Project(name=name), manager=signed_in(request))
        add_tags(project, names + starter_vocabulary() * starter_tags, signed_in(request))
        return project

    form = NewProjectForm(request.POST or None)
    if form.is_done_by(create):
        return redirect("admin:import", form.outcome.slug)
    return page(request, "new_project", "New project", form=form)


def deleted_project(request: HttpRequest, name: str) -> HttpResponse:
    project, _ = policy.fetch_deleted_project(signed_in(request), name, Role.MANAGER)
    if "restore" in request.POST:
        with telling(request, f"{project} is back."):
            restore_project(project, signed_in(request))
    elif request.POST.get("slug") == project.slug:
        with telling(request, f"{project} is being purged."):
            start_purging_project(project)
    else:
        state = {"purging": is_being_purged(project), "mistyped": request.method == "POST"}
        return page(request, "deleted_project", project.name, deleted=project, **state)
    return redirect("admin:index")
