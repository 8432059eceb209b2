from functools import partial

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tagloom.console import charts
from tagloom.console.forms import Themed
from tagloom.console.pages.base import for_manager, page
from tagloom.core.spreadsheets import csv_response
from tagloom.projects.models import Project
from tagloom.studies import services
from tagloom.studies.models import METHODS, QUESTIONS
from tagloom.studies.report import FEWEST_PEOPLE, report, tables
from tagloom.users.authentication import signed_in


class StudyForm(Themed, forms.Form):
    name = forms.CharField(max_length=200)
    methods = forms.MultipleChoiceField(
        choices=list(METHODS.items()),
        widget=forms.CheckboxSelectMultiple,
        initial=["none", "fused"],
    )
    minutes = forms.IntegerField(
        label="Minutes of work with each", min_value=1, max_value=600, initial=10
    )


@for_manager
def study_list(request: HttpRequest, project: Project) -> HttpResponse:
    form = StudyForm(request.POST or None)
    if form.is_done_by(partial(services.start_study, project, signed_in(request))):
        return redirect("admin:study", project.slug, form.outcome.pk)
    studies = project.studies.order_by("-pk")
    return page(request, "studies", "Studies", project=project, form=form, studies=studies)


@for_manager
def study_page(request: HttpRequest, project: Project, study_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    if request.method == "POST":
        services.close_study(study, signed_in(request))
        return redirect("admin:study", project.slug, study.pk)
    found = report(study)
    return page(
        request,
        "study",
        study.name,
        project=project,
        study=study,
        report=found,
        methods=[(method, METHODS[method]) for method in study.methods],
        enrolled=study.blocks.filter(position=0).count(),
        fewest=FEWEST_PEOPLE,
        speeds=charts.bars_with_intervals(
            [(m.method, m.tags_per_hour, m.low, m.high) for m in found.methods]
        ),
        ratings={
            statement: charts.bars(
                ((m.method, m.ratings[t], f"{m.ratings[t]:.1f}") for m in found.methods), 5
            )
            for t, statement in QUESTIONS.items()
        },
    )


@for_manager
def table_csv(request: HttpRequest, project: Project, study_id: int, table: str) -> HttpResponse:
    found = tables(get_object_or_404(project.studies, pk=study_id))
    if table not in found:
        raise Http404("There is no such table.")
    return csv_response(f"study-{study_id}-{table}.csv", found[table])
