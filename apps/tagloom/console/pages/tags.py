"""A project's vocabulary."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Func, IntegerField, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from tagloom.annotations.models import ResultingTag
from tagloom.console.filtering import tag_names
from tagloom.console.forms import Lines, Themed
from tagloom.console.pages.base import for_manager, page, paged, typed
from tagloom.console.summary import summary_of
from tagloom.curation.models import Action
from tagloom.exchange.formats.vocabulary import starter_vocabulary
from tagloom.projects import tags
from tagloom.projects.models import Project, Tag, TagGroup
from tagloom.projects.vocabulary import name_key
from tagloom.users.authentication import signed_in

KINDS: dict[str, dict[str, Any]] = {
    "": {"retired": False, "merged_into": None},
    "proposed": {"retired": False, "merged_into": None, "proposed": True},
    "retired": {"retired": True},
    "merged": {"merged_into__isnull": False},
}


class NewTagsForm(Themed, forms.Form):
    names = Lines(label="One name a line")


class TagForm(Themed, forms.Form):
    name = forms.CharField(help_text="Answers follow a tag when it is renamed.")
    description = forms.CharField(
        required=False,
        max_length=300,
        help_text="What such a picture shows, in English. The image model reads it too.",
    )
    parent = forms.CharField(
        label="A kind of",
        required=False,
        widget=forms.TextInput({"list": "tag-names", "autocomplete": "off"}),
        help_text="An image with this tag also gets that one, and its ancestors.",
    )
    aliases = Lines(3, required=False, help_text="Other names that find this tag, one a line.")


class GroupForm(Themed, forms.ModelForm):  # type: ignore[type-arg]
    names = Lines(label="Its tags, one a line")

    class Meta:
        model = TagGroup
        fields = ("name", "exclusive", "required")


def _uses(tag_ids: list[int]) -> dict[int, int]:
    """A count for each tag takes half the time of grouping all their rows."""
    count = Func(template="COUNT(*)", output_field=IntegerField())
    present = ResultingTag.objects.filter(tag=OuterRef("pk"), present__in=[True])  # as `giving`
    uses = Subquery(present.values(n=count))
    return dict(Tag.objects.filter(pk__in=tag_ids).values_list("pk", uses))


@for_manager
def tag_list(request: HttpRequest, project: Project) -> HttpResponse:
    starter = {"names": "\n".join(starter_vocabulary())} if "starter" in request.POST else None
    form = NewTagsForm(starter or request.POST or None)
    if form.is_done_by(partial(tags.add_tags, project, by=signed_in(request))):
        messages.success(request, f"New tags: {form.outcome:,}.")
        return redirect("admin:tags", project.slug)

    kind = typed(request, "kind") if typed(request, "kind") in KINDS else ""
    found = project.tags.filter(**KINDS[kind], key__contains=name_key(typed(request, "q")))
    related = "created_by", "parent", "group", "merged_into"
    shown = paged(request, found.select_related(*related).order_by("key"))
    uses, summary = _uses([tag.pk for tag in shown]), summary_of(project)
    changes = project.changes.filter(
        tag__in=list(shown), action__in=[Action.MERGE, Action.RETIRE], undone_at=None
    )
    undoable = dict(changes.values_list("tag", "pk"))
    return page(
        request,
        "tags",
        "Tags",
        project=project,
        form=form,
        kind=kind,
        shown=shown,
        rows=[(tag, uses.get(tag.pk, 0), undoable.get(tag.pk)) for tag in shown],
        proposed=project.tags.filter(**KINDS["proposed"]).count(),
        groups=project.tag_groups.prefetch_related("tags").order_by("name"),
        synonyms=summary.figures["synonyms"] if summary else [],
    )


@require_POST
@for_manager
def approve(request: HttpRequest, project: Project) -> HttpResponse:
    tag_ids = [
        int(each) for each in request.POST.getlist("id") if each.isdecimal() and len(each) < 18
    ]
    tags.approve_tags(project, tag_ids, signed_in(request))
    return redirect("admin:tags", project.slug)


@for_manager
def edit_tag(request: HttpRequest, project: Project, tag_id: int) -> HttpResponse:
    tag = get_object_or_404(project.tags.filter(**KINDS[""]), pk=tag_id)
    initial = {
        "name": tag.name,
        "description": tag.description,
        "parent": tag.parent,
        "aliases": [alias.name for alias in tag.aliases.all()],
    }
    form, name = TagForm(request.POST or None, initial=initial), tag.name
    if form.is_done_by(partial(tags.change_tag, tag, signed_in(request))):
        return redirect("admin:tags", project.slug)
    offers = {"tag-names": tag_names(project)}
    return page(request, "tag", name, project=project, form=form, name=name, offers=offers)


@for_manager
def edit_group(request: HttpRequest, project: Project, group_id: int | None = None) -> HttpResponse:
    user, group, names = signed_in(request), TagGroup(project=project), []
    if group_id is not None:
        group = get_object_or_404(project.tag_groups, pk=group_id)
        names = [tag.name for tag in group.tags.filter(**KINDS[""])]
    form = GroupForm(request.POST or None, instance=group, initial={"names": names})
    if group_id and "delete" in request.POST:
        tags.delete_group(group, user)
    elif not form.is_done_by(lambda names, **_: tags.save_group(group, names, user)):
        removal = "Delete the group" if group_id else ""
        return page(
            request, "single_form", "A group of tags", form=form, action="Save", removal=removal
        )
    return redirect("admin:tags", project.slug)
