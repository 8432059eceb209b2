from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    PasswordResetForm,
    UserCreationForm,
)
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tagloom.users import rates
from tagloom.users.models import ApiToken, User


class SignInForm(AuthenticationForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, label_suffix="", **options)

    def clean(self) -> dict[str, Any]:
        assert self.request
        with rates.password_attempt(self.request, self.cleaned_data.get("username", "")):
            return super().clean()


class ChangePasswordForm(PasswordChangeForm):
    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(**options)
        self.request = request

    def clean_old_password(self) -> str:
        with rates.password_attempt(self.request, self.user.get_username()):
            return super().clean_old_password()


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": ""}

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.fields["password1"].help_text = _("At least 8 characters, and not a common password.")
        self.fields["password2"].help_text = ""

    @property
    def credentials(self) -> tuple[str, str]:
        return self.cleaned_data["username"], self.cleaned_data["password1"]


class ResetForm(PasswordResetForm):
    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        rates.RESET_MAILS.spend(email.casefold())
        return email


class EmailForm(forms.ModelForm):  # type: ignore[type-arg]
    password = forms.CharField(label=_("Your password"), widget=forms.PasswordInput, strip=False)

    class Meta:
        model = User
        fields = ("email",)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None, instance=request.user, label_suffix="")
        self.request = request

    def clean_password(self) -> None:
        """Whoever sets the address can reset the password."""
        with rates.password_attempt(self.request, self.instance.username):
            if not self.instance.check_password(self.cleaned_data["password"]):
                raise forms.ValidationError(_("That is not your password."))


class TokenForm(forms.ModelForm):  # type: ignore[type-arg]
    days = forms.IntegerField(
        label=_("Days that it works"),
        help_text=_("Empty for no end."),
        required=False,
        min_value=1,
        max_value=3650,
    )

    class Meta:
        model = ApiToken
        fields = ("name", "scope", "project")
        labels = {"name": _("What is it for?"), "project": _("Only in the project with this slug")}

    @property
    def token_fields(self) -> dict[str, Any]:
        fields = dict(self.cleaned_data)
        days = fields.pop("days")
        return fields | {"expires_at": days and timezone.now() + timedelta(days=days)}
