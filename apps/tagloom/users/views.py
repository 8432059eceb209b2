from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tagloom.users import services
from tagloom.users.authentication import signed_in
from tagloom.users.forms import SignUpForm, TokenForm


@never_cache
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if not services.is_setup_open(secret):
        return render(request, "users/setup_used.html", status=404)
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        login(request, services.complete_setup(secret, *form.credentials))
        return redirect("home")
    return render(request, "users/setup.html", {"form": form})


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, form, secret = signed_in(request), TokenForm(request.POST or None, label_suffix=""), None
    if form.is_valid():
        secret = services.create_token(user, form.cleaned_data["name"])
        form = TokenForm(label_suffix="")
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-pk")}
    return render(request, "users/account.html", context)


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    services.revoke_token(signed_in(request), token_id)
    return redirect("account")
