"""A project's people: their work, their standing and their roles."""

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from tagloom.annotations.models import Standing, Submission, Sweep
from tagloom.console.pages.base import for_manager, page, paged, telling, typed
from tagloom.console.summary import summary_of
from tagloom.core.addresses import public_address
from tagloom.core.spreadsheets import csv_response
from tagloom.curation.anonymity import remove_person
from tagloom.projects import members
from tagloom.projects.models import Project, Role
from tagloom.quality.models import Skill
from tagloom.quality.people import people, work_table
from tagloom.quality.standing import set_standing
from tagloom.users.authentication import signed_in
from tagloom.users.models import User

WORK = ("submitted", "surplus", "swept_pages", "active_seconds")


def _person(project: Project, user_id: int) -> User:
    """A member, or someone who has left work behind."""
    here = {"project": project, "user": OuterRef("pk")}
    is_known = (
        Exists(project.memberships.filter(**here))
        | Exists(Submission.objects.filter(**here))
        | Exists(Sweep.objects.filter(**here))
    )
    return get_object_or_404(User.objects.filter(is_known), pk=user_id)


@for_manager
def people_list(request: HttpRequest, project: Project) -> HttpResponse:
    summary = summary_of(project)
    added_up = {int(pk): row for pk, row in summary.figures["people"].items()} if summary else {}
    user_ids = {*added_up, *project.memberships.values_list("user", flat=True)}
    suspect = Skill.objects.filter(project=project, user=OuterRef("pk")).exclude(habit="")
    users = User.objects.filter(pk__in=user_ids, username__icontains=typed(request, "q"))
    shown = paged(request, users.order_by(Exists(suspect).desc(), "username"))
    found = people(project, [user.pk for user in shown], work=False)
    for pk in found.keys() & added_up.keys():
        vars(found[pk]).update({name: added_up[pk][name] for name in WORK})
    return page(
        request,
        "people",
        "People",
        project=project,
        shown=shown,
        rows=[(user.pk, found[user.pk]) for user in shown],
        invitations=members.open_invitations(project).order_by("-pk"),
    )


@for_manager
def work_csv(request: HttpRequest, project: Project) -> HttpResponse:
    return csv_response(f"{project.slug}-work.csv", work_table(project))


@for_manager
def person_page(request: HttpRequest, project: Project, user_id: int) -> HttpResponse:
    user = _person(project, user_id)
    entrant = project.entrants.filter(user=user).first()
    return page(
        request,
        "person",
        user.username,
        project=project,
        user_id=user.pk,
        person=people(project, [user.pk])[user.pk],
        roles=Role.choices,
        is_guest=entrant and members.has_personal_link(entrant),
    )


@require_POST
@for_manager
def change_person(request: HttpRequest, project: Project, user_id: int) -> HttpResponse:
    user, by, asked = _person(project, user_id), signed_in(request), request.POST
    if "remove" in asked:
        with telling(request, f"{user} has been removed. Their work stays."):
            remove_person(project, user, by, anonymise="anonymise" in asked)
        return (
            redirect("home")
            if user == by and not by.is_superuser
            else redirect("admin:people", project.slug)
        )
    if (standing := asked.get("standing")) in Standing.values:
        with telling(request, f"{user} is now {standing}."):
            set_standing(project.pk, user, Standing(standing), by)
    elif (role := asked.get("role")) in Role.values and user.is_active:
        with telling(request, f"{user} now has the role of {role}."):
            members.set_role(project, user, Role(role), by)
        if user == by and not by.is_superuser:
            return redirect("home")
    elif "link" in asked:
        entrant = get_object_or_404(project.entrants, user=user)
        with telling(request, "Their earlier personal link no longer works."):
            members.renew_personal_link(entrant, by)
            link = public_address(request, reverse("resume", args=[entrant.secret]))
            messages.info(request, f"Send this to them alone: {link}")
    return redirect("admin:person", project.slug, user.pk)
