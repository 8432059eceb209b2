from functools import partial

from django import forms
from django.contrib import messages
from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tagloom.console.forms import Lines, Themed
from tagloom.console.pages.base import for_manager, page, paged, typed
from tagloom.galleries.models import Image
from tagloom.galleries.planning import plan_gallery
from tagloom.projects.models import Project
from tagloom.users.authentication import signed_in


class PlanForm(Themed, forms.Form):
    priority = forms.IntegerField(
        min_value=-100, max_value=100, help_text="Higher ones are handed out first. The usual is 0."
    )
    assignees = Lines(
        4,
        label="Only for these people",
        required=False,
        help_text="Their user names, one a line. They get this gallery first. Empty for everyone.",
    )


@for_manager
def gallery_list(request: HttpRequest, project: Project) -> HttpResponse:
    galleries = project.galleries.filter(
        Exists(Image.objects.filter(gallery=OuterRef("pk"))), name__icontains=typed(request, "q")
    )
    shown = paged(
        request, galleries.order_by("-priority", "name").prefetch_related("assignments__user")
    )
    images = Image.objects.filter(gallery__in=[gallery.pk for gallery in shown])
    totals, waiting = (
        dict(some.values_list("gallery").annotate(count=Count("*")))
        for some in (images, images.filter(project=project, finished=False))
    )
    rows = [(g, totals.get(g.pk, 0), totals.get(g.pk, 0) - waiting.get(g.pk, 0)) for g in shown]
    return page(request, "galleries", "Galleries", project=project, shown=shown, rows=rows)


@for_manager
def plan(request: HttpRequest, project: Project, gallery_id: int) -> HttpResponse:
    gallery = get_object_or_404(project.galleries, pk=gallery_id)
    names = list(gallery.assignments.values_list("user__username", flat=True))
    form = PlanForm(
        request.POST or None, initial={"priority": gallery.priority, "assignees": names}
    )
    if not form.is_done_by(partial(plan_gallery, gallery, signed_in(request))):
        return page(request, "single_form", str(gallery), form=form, action="Save")
    messages.success(request, "The gallery's plan is saved.")
    return redirect("admin:galleries", project.slug)
