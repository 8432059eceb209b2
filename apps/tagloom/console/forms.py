from typing import Any

from django import forms
from django.utils.text import slugify
from unfold import widgets

from tagloom.projects.models import Project, Role, Tag
from tagloom.projects.vocabulary import check_new_name, clean_name
from tagloom.suggestions.encoder import check_folder

THEMED_WIDGETS = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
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
            "open_vocabulary",
            "suggestion_method",
            "rbm_threshold",
            "preannotation_method",
            "encoder_folder",
        )

    def clean_encoder_folder(self) -> str:
        folder: str = self.cleaned_data["encoder_folder"]
        if folder:
            check_folder(folder)
        return folder


class NewTagsForm(Themed, forms.Form):
    names = forms.CharField(label="One name a line", widget=forms.Textarea({"rows": 6}))

    def clean_names(self) -> list[str]:
        return [
            clean_name(line) for line in self.cleaned_data["names"].splitlines() if line.strip()
        ]


class TagForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Tag
        fields = ("name", "description")
        help_texts = {"name": "Answers follow a tag when it is renamed."}

    def clean_name(self) -> str:
        return check_new_name(self.instance, self.cleaned_data["name"])


class InvitationForm(Themed, forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    days = forms.IntegerField(label="Days that it works", min_value=1, max_value=365, initial=14)
