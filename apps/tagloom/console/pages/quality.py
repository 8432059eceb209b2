"""Overlap, gold, agreement and audits."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from tagloom.annotations.results import gold_images
from tagloom.console import charts
from tagloom.console.forms import Themed
from tagloom.console.pages.base import for_manager, page, telling
from tagloom.core.validation import require
from tagloom.projects.models import Project
from tagloom.projects.services import change_project
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.quality import audits
from tagloom.quality.models import Agreement, Skill
from tagloom.users.authentication import signed_in

LEAST_AGREED = 15


class QualityForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Project
        fields = (
            *("overlap", "adaptive", "certainty", "consensus"),
            *("gold_share", "practice_images", "pass_mark", "pause_suspects"),
        )


@for_manager
def quality(request: HttpRequest, project: Project) -> HttpResponse:
    form = QualityForm(request.POST or None, instance=project)
    if form.is_done_by(partial(change_project, project, signed_in(request))):
        messages.success(request, "The settings are saved.")
        return redirect("admin:quality", project.slug)
    agreement = Agreement.objects.filter(project=project).first()
    names = current_vocabulary(project.pk).names_by_id
    alphas = sorted((agreement.of_tags if agreement else {}).items(), key=lambda item: item[1])
    return page(
        request,
        "quality",
        "Quality",
        project=project,
        form=form,
        gold=gold_images(project.pk).count(),
        agreement=agreement,
        least_agreed=charts.bars(
            ((names[int(t)], a, f"{a:.2f}") for t, a in alphas[:LEAST_AGREED]), 1
        ),
        suspects=Skill.objects.filter(project=project)
        .exclude(habit="")
        .select_related("user")[:50],
        audits=[(each, audits.findings(each)) for each in project.audits.order_by("-pk")[:2]],
        most_audited=audits.MAX_SAMPLE,
    )


@require_POST
@for_manager
def start_audit(request: HttpRequest, project: Project) -> HttpResponse:
    size = request.POST.get("size", "")[:9]
    with telling(
        request, "The audit's images are handed out next, to people who have not had them."
    ):
        require(
            size.isdecimal() and 0 < int(size) <= audits.MAX_SAMPLE, "That is no size of sample."
        )
        audits.start_audit(project, int(size), signed_in(request))
    return redirect("admin:quality", project.slug)


@require_POST
@for_manager
def stop_audit(request: HttpRequest, project: Project, audit_id: int) -> HttpResponse:
    audits.stop_audit(get_object_or_404(project.audits, pk=audit_id), signed_in(request))
    return redirect("admin:quality", project.slug)
