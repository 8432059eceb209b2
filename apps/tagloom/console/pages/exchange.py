"""Import and export. The import page is a client of the REST API."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from tagloom.console.filtering import FilterForm
from tagloom.console.forms import Themed
from tagloom.console.pages.base import for_manager, page, paged
from tagloom.core.validation import validated
from tagloom.exchange import exports
from tagloom.exchange.containers import ARCHIVE_ENDINGS
from tagloom.exchange.exporting import ARCHIVE, FORMAT_CHOICES, SPLIT_FORM, ExportOptions
from tagloom.galleries.decoding import SUFFIXES
from tagloom.galleries.sources import VIDEO_SUFFIXES
from tagloom.jobs.models import State
from tagloom.projects.models import Project
from tagloom.users.authentication import signed_in

USABLE = (
    *SUFFIXES,
    *VIDEO_SUFFIXES,
    *ARCHIVE_ENDINGS,
    ".xmp",
    ".txt",
    ".jsonl",
    ".xml",
    ".json",
    ".csv",
    ".xlsx",
)


class ExportForm(Themed, forms.Form):
    format = forms.ChoiceField(choices=list(FORMAT_CHOICES.items()))
    images = forms.BooleanField(label="With the pictures", required=False)
    answers = forms.BooleanField(label="Each person's answers, not the results", required=False)
    machine_above = forms.IntegerField(
        label="Add the model's guesses from, %",
        required=False,
        min_value=1,
        max_value=100,
        help_text="They are marked as a machine's. Empty for none.",
    )
    split = forms.RegexField(
        r"^\d{1,3}(/\d{1,3}){1,2}$",
        required=False,
        error_messages={"invalid": SPLIT_FORM},
        help_text="Percentages for training, validation and testing, such as 80/10/10 or 80/20.",
    )
    keep_together = forms.ChoiceField(
        label="In a split, keep together",
        choices=[
            ("galleries", "Galleries, and near-duplicates"),
            ("duplicates", "Near-duplicates"),
        ],
    )
    name = forms.SlugField(
        label="Keep it as the version",
        required=False,
        max_length=100,
        help_text="A name such as v1 freezes the file. Others are cleared away after a week.",
    )
    folded = ("machine_above", "split", "keep_together", "name")


@for_manager
def import_page(request: HttpRequest, project: Project) -> HttpResponse:
    context = {"suffixes": ",".join(sorted(USABLE)), "prefixes": settings.IMPORT_PREFIXES}
    own = project.imports.filter(user=signed_in(request))
    running = own.filter(job__state__in=(State.QUEUED, State.RUNNING)).order_by("pk").last()
    return page(request, "import", "Import", project=project, running=running, **context)


def _contents(options: dict[str, Any]) -> str:
    """What tells an export from the others in the list."""
    if options["format"] in (ARCHIVE, "vocabulary"):
        return FORMAT_CHOICES[options["format"]]
    parts = ["Each person's answers" if options["answers"] else "Results"]
    if options["images"]:
        parts.append("with the pictures")
    if options["machine_above"] is not None:
        parts.append(f"with guesses from {options['machine_above']:.0%}")
    if options["split"]:
        parts.append(f"split {'/'.join(map(str, options['split']))}")
    parts += (_narrowing(name, value) for name, value in sorted(options["filter"].items()))
    return "; ".join(parts)


def _narrowing(name: str, value: Any) -> str:
    if name == "id":
        return f"chosen images: {len(value):,}"
    if name.endswith("confidence"):
        return f"confidence {'from' if name == 'min_confidence' else 'up to'} {value:.0%}"
    names = ", ".join(f"“{each}”" for each in (value if isinstance(value, list) else [value]))
    return f"{str(FilterForm.base_fields[name].label or name).lower()} {names}"


@for_manager
def export_page(request: HttpRequest, project: Project) -> HttpResponse:
    form, narrowing = ExportForm(request.POST or None), FilterForm(project, request.GET)

    def start(name: str, machine_above: int | None, split: str, **chosen: Any) -> None:
        if not narrowing.is_valid():
            raise ValidationError(narrowing.errors.as_data())
        chosen |= {
            "filter": narrowing.cleaned_data,
            "machine_above": machine_above and machine_above / 100,
            "split": split.split("/") if split else None,
        }
        exports.start_export(project, signed_in(request), validated(ExportOptions, chosen), name)

    if form.is_done_by(start):
        return redirect("admin:export", project.slug)
    shown = paged(request, project.exports.select_related("job").order_by("-pk"), 15)
    return page(
        request,
        "export",
        "Export",
        project=project,
        form=form,
        narrowing=[field for field in narrowing if field.value()],
        shown=shown,
        rows=[(each, _contents(each.options)) for each in shown],
        busy=any(each.job and each.job.is_active for each in shown),
    )


@require_POST
@for_manager
def delete_export(request: HttpRequest, project: Project, export_id: int) -> HttpResponse:
    exports.delete_export(get_object_or_404(project.exports, pk=export_id), signed_in(request))
    return redirect("admin:export", project.slug)
