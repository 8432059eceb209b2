from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tagloom.users import services
from tagloom.users.authentication import signed_in
from tagloom.users.forms import (
    ChangePasswordForm,
    EmailForm,
    ResetForm,
    SignInForm,
    SignUpForm,
    TokenForm,
)
from tagloom.users.models import User

BACKEND = "django.contrib.auth.backends.ModelBackend"


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, BACKEND)


class SignIn(auth.LoginView):
    form_class = SignInForm
    template_name = "users/sign_in.html"

    def get_context_data(self, **more: Any) -> dict[str, Any]:
        is_new = not services.has_administrator()
        return super().get_context_data(provider=settings.OIDC_NAME, is_new=is_new, **more)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "rate"):
            response.status_code = 429
        return response


class ChangePassword(auth.PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "users/password.html"
    success_url = reverse_lazy("account")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}


class Forgot(auth.PasswordResetView):
    form_class = ResetForm
    template_name = "users/forgot.html"

    def get_context_data(self, **more: Any) -> dict[str, Any]:
        return super().get_context_data(can_mail=settings.CAN_MAIL, **more)

    def form_valid(self, form: Any) -> HttpResponse:
        if settings.CAN_MAIL:
            # The operator's address, since the request's own is the sender's to choose.
            site = urlsplit(settings.PUBLIC_URL)
            form.save(
                domain_override=site.netloc,
                use_https=site.scheme == "https",
                subject_template_name="users/reset_subject.txt",
                email_template_name="users/reset_mail.txt",
            )
        return self.render_to_response(self.get_context_data(sent=True))


@never_cache
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if not services.is_setup_open(secret):
        return render(request, "users/setup_used.html", status=404)
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        sign_in(request, services.complete_setup(secret, *form.credentials))
        return redirect("home")
    return render(request, "users/setup.html", {"form": form})


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, form, secret = signed_in(request), TokenForm(request.POST or None, label_suffix=""), None
    if form.is_valid():
        secret = services.create_token(user, **form.token_fields).secret
        form = TokenForm(label_suffix="")
    context = {
        "form": form,
        "secret": secret,
        "tokens": user.tokens.order_by("-pk"),
        "can_mail": settings.CAN_MAIL,
    }
    return render(request, "users/account.html", context)


@login_required
def change_email(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request)
    if not form.is_valid():
        return render(request, "users/email.html", {"form": form})
    form.save()
    return redirect("account")


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    services.revoke_token(signed_in(request), token_id)
    return redirect("account")
