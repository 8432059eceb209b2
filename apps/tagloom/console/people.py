"""A project's members, and the links that invite more."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from tagloom.annotations.models import Submission
from tagloom.console.forms import InvitationForm
from tagloom.console.pages import for_manager, page
from tagloom.projects import services
from tagloom.projects.models import Project, Role
from tagloom.users.authentication import signed_in


@for_manager
def people(request: HttpRequest, project: Project) -> HttpResponse:
    form, link = InvitationForm(request.POST or None), None
    if form.is_valid():
        role, days = Role(form.cleaned_data["role"]), form.cleaned_data["days"]
        route = reverse("join", args=[services.invite(project, role, signed_in(request), days)])
        link = request.build_absolute_uri(settings.PUBLIC_URL + route)
    submissions = Submission.objects.filter(image__project=project)
    counts = dict(submissions.values_list("user").annotate(Count("user")))
    members = project.memberships.select_related("user").order_by("user__username")
    return page(
        request,
        "people",
        "People",
        project=project,
        form=form,
        link=link,
        roles=Role.choices,
        members=[(member, counts.get(member.user_id, 0)) for member in members],
        invitations=project.invitations.filter(expires_at__gt=timezone.now()).order_by("-pk"),
    )


@require_POST
@for_manager
def change_member(request: HttpRequest, project: Project, member_id: int) -> HttpResponse:
    user = get_object_or_404(project.memberships, pk=member_id).user
    try:
        if "remove" in request.POST:
            services.remove_member(project, user)
            messages.success(request, f"{user} has been removed. Their work stays.")
        elif (role := request.POST.get("role")) in Role.values:
            services.set_role(project, user, Role(role))
            messages.success(request, f"{user} now has the role of {role}.")
    except ValidationError as error:
        messages.error(request, error.message)
    stepped_down = user == request.user and not user.is_superuser
    return redirect("home") if stepped_down else redirect("admin:people", project.slug)


@require_POST
@for_manager
def revoke_invitation(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    services.revoke_invitation(project, invitation_id)
    return redirect("admin:people", project.slug)
