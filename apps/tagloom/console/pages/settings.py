"""A project's settings: for the campaign, and for its models."""

from functools import partial
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from tagloom.console.forms import Themed
from tagloom.console.pages.base import for_manager, page
from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.projects.services import change_project, delete_project
from tagloom.suggestions.encoder import check_folder
from tagloom.suggestions.lwtp_settings import LWTP_FIELDS, change_lwtp_settings
from tagloom.suggestions.models import LwtpSettings
from tagloom.users.authentication import signed_in


class CampaignForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Project
        fields = ("name", "status", "guidelines", "open_vocabulary", "work_order", "submission_cap")


class ModelsForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Project
        fields = (
            *("suggestion_method", "rbm_threshold", "preannotation_method"),
            *("feature_set", "encoder_folder"),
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


def _settings_page(
    request: HttpRequest, project: Project, template: str, title: str, form: Themed, save: Any
) -> HttpResponse:
    if not form.is_done_by(partial(save, project, signed_in(request))):
        return page(request, template, title, project=project, form=form, action="Save")
    messages.success(request, "The settings are saved.")
    return redirect("admin:overview", project.slug)


@for_manager
def campaign(request: HttpRequest, project: Project) -> HttpResponse:
    form = CampaignForm(request.POST or None, instance=project)
    return _settings_page(request, project, "settings", "Settings", form, change_project)


@for_manager
def models(request: HttpRequest, project: Project) -> HttpResponse:
    form = ModelsForm(request.POST or None, instance=project)
    if not signed_in(request).is_superuser:
        del form.fields["encoder_folder"]
    return _settings_page(request, project, "models", "Models", form, change_project)


@for_manager
def lwtp(request: HttpRequest, project: Project) -> HttpResponse:
    form = LwtpForm(request.POST or None, instance=LwtpSettings.of(project))
    others = policy.reachable(
        signed_in(request), Project.objects.exclude(pk=project.pk), Role.REVIEWER
    )
    cast(Any, form.fields["reference_project"]).queryset = others
    return _settings_page(
        request, project, "single_form", "LWTP's steps", form, change_lwtp_settings
    )


@require_POST
@for_manager
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    delete_project(project, signed_in(request))
    messages.success(request, f"{project} is in the bin. You can restore it below.")
    return redirect("admin:index")
