"""A project's vocabulary."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tagloom.annotations.models import ResultingTag
from tagloom.console.forms import NewTagsForm, TagForm
from tagloom.console.pages import for_manager, page
from tagloom.exchange.label_files import starter_vocabulary
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import change_tag, name_key, vocabulary_at, with_tags
from tagloom.users.authentication import signed_in

PAGE_SIZE = 50


@for_manager
def tag_list(request: HttpRequest, project: Project) -> HttpResponse:
    starter = "starter" in request.POST
    form = NewTagsForm(None if starter else request.POST or None)
    if starter or form.is_valid():
        names = starter_vocabulary() if starter else form.cleaned_data["names"]
        before = len(vocabulary_at(project.revision))
        try:
            after = len(with_tags(project.revision, names, signed_in(request)))
            messages.success(request, f"New tags: {after - before:,}.")
        except ValidationError as error:
            messages.error(request, error.message)
        return redirect("admin:tags", project.slug)

    query = request.GET.get("q", "").replace("\0", "")
    tags = project.tags.filter(key__contains=name_key(query)).select_related("created_by")
    shown = Paginator(tags.order_by("key"), PAGE_SIZE).get_page(request.GET.get("page"))
    present = ResultingTag.objects.filter(tag__in=list(shown), present=True)
    uses = dict(present.values_list("tag").annotate(Count("tag")))
    rows = [(tag, uses.get(tag.pk, 0)) for tag in shown]
    return page(
        request, "tags", "Tags", project=project, form=form, query=query, shown=shown, rows=rows
    )


@for_manager
def edit_tag(request: HttpRequest, project: Project, tag_id: int) -> HttpResponse:
    tag = get_object_or_404(project.tags, pk=tag_id)
    aliases = "\n".join(alias.name for alias in tag.aliases.all())
    form = TagForm(request.POST or None, instance=tag, initial={"aliases": aliases})
    if not form.is_valid():
        return page(request, "single_form", "Change a tag", form=form, action="Save")
    change_tag(tag, **form.cleaned_data)
    return redirect("admin:tags", project.slug)
