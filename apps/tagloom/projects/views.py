from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from tagloom.projects import services
from tagloom.users.authentication import signed_in
from tagloom.users.forms import SignUpForm
from tagloom.users.services import create_user


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = services.open_invitation(secret)
    if invitation is None:
        return render(request, "projects/invitation_closed.html", status=404)
    form = SignUpForm(request.POST or None)
    if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        if not request.user.is_authenticated:
            login(request, create_user(*form.credentials))
        services.accept_invitation(invitation, signed_in(request))
        return redirect("workspace", invitation.project.slug)
    return render(request, "projects/join.html", {"invitation": invitation, "form": form})
