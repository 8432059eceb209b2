from typing import Any, Self, cast

from django import forms
from django.db.models import QuerySet
from django.utils.text import slugify
from unfold import widgets

from tagloom.projects.models import Project, Role, Tag
from tagloom.projects.vocabulary import check_new_name, clean_name
from tagloom.suggestions.encoder import check_folder
from tagloom.suggestions.lwtp_settings import LWTP_FIELDS
from tagloom.suggestions.models import LwtpSettings

THEMED_WIDGETS = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.URLInput: widgets.UnfoldAdminTextInputWidget,
    forms.PasswordInput: widgets.UnfoldAdminPasswordWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
}


class Themed(forms.BaseForm):
    """Gives a form outside a ModelAdmin the admin's look."""

    template_name = "console/form.html"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget = THEMED_WIDGETS[type(field.widget)](attrs=field.widget.attrs)
            if isinstance(field, forms.ChoiceField):
                field.widget.choices = field.choices


class NewProjectForm(Themed, forms.Form):
    name = forms.CharField(max_length=200)
    starter_tags = forms.BooleanField(
        label="Start with a few hundred everyday tags",
        required=False,
        initial=True,
        help_text="You can add your own as well, or instead.",
    )

    def project(self) -> Project:
        name = self.cleaned_data["name"]
        slug = stem = slugify(name)[:40] or "project"
        number = 1
        while Project.objects.filter(slug=slug).exists():
            number += 1
            slug = f"{stem}-{number}"
        return Project(name=name, slug=slug)


class SettingsForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Project
        fields = (
            "name",
            "guidelines",
            "open_vocabulary",
            "suggestion_method",
            "rbm_threshold",
            "preannotation_method",
            "feature_set",
            "encoder_folder",
        )

    def clean_encoder_folder(self) -> str:
        folder: str = self.cleaned_data["encoder_folder"]
        if folder:
            check_folder(folder)
        return folder


class LwtpForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    reference_project = forms.ModelChoiceField(
        Project.objects.none(),
        required=False,
        empty_label="None",
        help_text="Its similar images lend their tags as hints for training, never as answers.",
    )
    reference_url = forms.URLField(
        label="Reference server",
        required=False,
        assume_scheme="https",
        help_text="Or a project elsewhere, as https://SERVER/api/v1/projects/SLUG/. That server "
        "is sent the vectors of your finished images.",
    )

    class Meta:
        model = LwtpSettings
        fields = LWTP_FIELDS
        widgets = {"reference_token": forms.PasswordInput({"autocomplete": "new-password"})}
        help_texts = {"reference_token": "A reviewer's. Leave it empty to keep the one stored."}

    def offer(self, projects: QuerySet[Project]) -> Self:
        cast(Any, self.fields["reference_project"]).queryset = projects
        return self


class NewTagsForm(Themed, forms.Form):
    names = forms.CharField(label="One name a line", widget=forms.Textarea({"rows": 6}))

    def clean_names(self) -> list[str]:
        return [
            clean_name(line) for line in self.cleaned_data["names"].splitlines() if line.strip()
        ]


class TagForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    aliases = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Other names that find this tag, one a line.",
    )

    class Meta:
        model = Tag
        fields = ("name", "description")
        help_texts = {
            "name": "Answers follow a tag when it is renamed.",
            "description": "What such a picture shows, in English. The image model reads it too.",
        }

    def clean_aliases(self) -> list[str]:
        lines = self.cleaned_data["aliases"].splitlines()
        return [check_new_name(self.instance, line) for line in lines if line.strip()]

    def clean_name(self) -> str:
        return check_new_name(self.instance, self.cleaned_data["name"])


class InvitationForm(Themed, forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    days = forms.IntegerField(label="Days that it works", min_value=1, max_value=365, initial=14)
