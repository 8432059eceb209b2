"""The links that let people in."""

from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from tagloom.console.forms import Themed
from tagloom.console.pages.base import for_manager, page
from tagloom.core.addresses import public_address
from tagloom.projects import members
from tagloom.projects.models import Invitation, Project, Role
from tagloom.users.authentication import signed_in

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PROLIFIC_QUERY = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)


class LinkForm(Themed, forms.Form):
    days = forms.IntegerField(label="Days that it works", min_value=1, max_value=365, initial=14)


class InvitationForm(LinkForm):
    role = forms.ChoiceField(choices=Role.choices)
    field_order = ("role",)


class PublicLinkForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    days = LinkForm.base_fields["days"]

    class Meta:
        model = Invitation
        fields = ("consent", "images_each", "most_people", "completion_code", "completion_url")
        field_classes = {"completion_url": partial(forms.URLField, assume_scheme="https")}


def _link_page(
    request: HttpRequest, project: Project, title: str, form: Themed, **terms: Any
) -> HttpResponse:
    shown: dict[str, Any] = {}
    if form.is_done_by(partial(members.invite, project, signed_in(request), **terms)):
        link = public_address(request, reverse("join", args=[form.outcome.secret]))
        is_local = urlsplit(link).hostname in LOOPBACK
        shown = {"link": link, "is_local": is_local, "prolific_query": PROLIFIC_QUERY}
    return page(request, "invite", title, project=project, form=form, **shown, **terms)


@for_manager
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    return _link_page(request, project, "Invite people", InvitationForm(request.POST or None))


@for_manager
def public_link(request: HttpRequest, project: Project) -> HttpResponse:
    form = PublicLinkForm(request.POST or None)
    return _link_page(request, project, "A public link", form, public=True)


@require_POST
@for_manager
def revoke(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    members.revoke_invitation(project, invitation_id, signed_in(request))
    return redirect("admin:people", project.slug)
