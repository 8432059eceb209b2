from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from tagloom.users.models import User


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": ""}

    def __init__(self, data: object = None) -> None:
        super().__init__(data, label_suffix="")
        self.fields["password1"].help_text = _("At least 8 characters, and not a common password.")
        self.fields["password2"].help_text = ""

    @property
    def credentials(self) -> tuple[str, str]:
        return self.cleaned_data["username"], self.cleaned_data["password1"]


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label=_("What is it for?"))
