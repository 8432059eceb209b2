"""The ways into a project: an invitation, a public link, and an entrant's personal link."""

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from tagloom.core.addresses import public_address
from tagloom.projects import members
from tagloom.projects.models import Entrant, Invitation
from tagloom.users import rates
from tagloom.users.forms import SignUpForm
from tagloom.users.models import User
from tagloom.users.services import create_user
from tagloom.users.views import sign_in

PROLIFIC = {"participant_id": "PROLIFIC_PID", "study_id": "STUDY_ID", "session_id": "SESSION_ID"}
GUEST_SESSION_S = 180 * 24 * 3600
ENTRIES = "entries"  # in the session: the entrants that this browser has been


class ConsentForm(forms.Form):
    agree = forms.BooleanField(label=_("I have read this, and I agree."))
    participant_id = forms.SlugField(max_length=100, required=False, widget=forms.HiddenInput)
    study_id = forms.SlugField(max_length=100, required=False, widget=forms.HiddenInput)
    session_id = forms.SlugField(max_length=100, required=False, widget=forms.HiddenInput)


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = members.find_invitation(secret)
    if invitation and invitation.public:
        _recall_guest(request, invitation)
        if _is_returning(request, invitation):
            return redirect("workspace", invitation.project.slug)
    if invitation is None or not members.is_open(invitation):
        return render(request, "projects/invitation_closed.html", status=404)
    return _enter(request, invitation) if invitation.public else _accept(request, invitation)


def _account(request: HttpRequest, invitation: Invitation) -> User | None:
    """Who would join. Not another project's guest, whose personal link that would end."""
    if not isinstance(request.user, User):
        return None
    elsewhere = Entrant.objects.filter(user=request.user).exclude(project=invitation.project)
    return None if any(map(members.has_personal_link, elsewhere)) else request.user


def _recall_guest(request: HttpRequest, invitation: Invitation) -> None:
    """A guest has an account for each project, and its link leads back to the right one."""
    if _account(request, invitation) is None:
        entrant = invitation.project.entrants.filter(pk__in=request.session.get(ENTRIES, [])).last()
        if entrant and members.has_personal_link(entrant):
            _sign_in_guest(request, entrant)


def _accept(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    form, user = SignUpForm(request.POST or None), _account(request, invitation)
    if not user and form.is_valid():
        try:
            rates.NEW_ACCOUNTS_FROM_AN_ADDRESS.spend(rates.address_of(request))
            user = create_user(*form.credentials)
            sign_in(request, user)
        except ValidationError as error:
            form.add_error(None, error.messages[0])
    if request.method == "POST" and user:
        try:
            members.accept_invitation(invitation, user)
        except ValidationError as error:
            context = {"reason": error.messages[0]}
            return render(request, "projects/invitation_closed.html", context, status=403)
        return redirect("workspace", invitation.project.slug)
    return _form_page(request, "projects/join.html", invitation, form)


def _is_returning(request: HttpRequest, invitation: Invitation) -> bool:
    if not isinstance(request.user, User):
        return False
    entrant = invitation.project.entrants.filter(user=request.user).first()
    is_member = invitation.project.memberships.filter(user=request.user).exists()
    if entrant is None or not is_member:
        return is_member
    differing = {
        field for field, value in _origin(request).items() if value != getattr(entrant, field)
    }
    if entrant.completed_at:  # another study, or another turn in this one, has not earned the code
        return not differing and entrant.invitation_id == invitation.pk
    return "participant_id" not in differing  # two people may share a computer


def _origin(request: HttpRequest) -> dict[str, str]:
    """Prolific's parameters. An address that was copied by hand still has its placeholders."""
    given = {field: request.GET.get(name, "") for field, name in PROLIFIC.items()}
    return {field: value for field, value in given.items() if value and not value.startswith("{{")}


def _enter(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    origin = _origin(request)
    form = ConsentForm(request.POST or None, initial=origin, label_suffix="")
    if not form.is_valid():
        return _form_page(request, "projects/enter.html", invitation, form)
    user = _account(request, invitation)
    if user and invitation.project.entrants.filter(user=user) and "participant_id" in origin:
        user = None
    try:
        rates.NEW_ACCOUNTS_FROM_AN_ADDRESS.spend(rates.address_of(request))
        entrant = members.enter(invitation, user, **{f: form.cleaned_data[f] for f in PROLIFIC})
    except ValidationError as error:
        form.add_error(None, error)
        return _form_page(request, "projects/enter.html", invitation, form)
    if user:
        return redirect("workspace", invitation.project.slug)
    _sign_in_guest(request, entrant)
    link = public_address(request, reverse("resume", args=[entrant.secret]))
    return render(request, "projects/entered.html", {"entrant": entrant, "link": link})


def _form_page(
    request: HttpRequest, template: str, invitation: Invitation, form: forms.BaseForm
) -> HttpResponse:
    status = 429 if form.has_error("__all__", "rate") else 200
    context = {"invitation": invitation, "form": form, "account": _account(request, invitation)}
    return render(request, template, context, status=status)


@never_cache
def resume(request: HttpRequest, secret: str) -> HttpResponse:
    entrant = Entrant.matching(secret).filter(project__deleted_at=None).first()
    if entrant is None or not members.has_personal_link(entrant):
        return render(request, "projects/invitation_closed.html", status=404)
    if request.method != "POST":
        return render(request, "projects/resume.html", {"entrant": entrant})
    _sign_in_guest(request, entrant)
    return redirect("workspace", entrant.project.slug)


def _sign_in_guest(request: HttpRequest, entrant: Entrant) -> None:
    entries = {*request.session.get(ENTRIES, []), entrant.pk}
    sign_in(request, entrant.user)  # empties the session
    request.session[ENTRIES] = sorted(entries)
    request.session.set_expiry(GUEST_SESSION_S)
