"""Show a change's reach before it is made, and undo it afterwards."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from tagloom.annotations.filters import ImageFilter
from tagloom.console.filtering import FilterForm
from tagloom.console.pages.base import for_manager, page, telling, typed
from tagloom.core.errors import explain
from tagloom.core.validation import require
from tagloom.curation import changes
from tagloom.curation.models import Action, Change
from tagloom.curation.operations import OPERATIONS
from tagloom.projects.models import Project
from tagloom.users.authentication import signed_in

EFFECTS = {
    Action.ADD_TAG: "This is a decision, which beats any vote.",
    Action.REMOVE_TAG: "This is a decision, which beats any vote.",
    Action.REOPEN: "They are handed out again, and keep their tags until someone submits anew.",
    Action.MAKE_GOLD: "Their tags are taken for the truth, and people are checked against it.",
    Action.UNMAKE_GOLD: "They become ordinary finished images again.",
    Action.DELETE: "They go to the bin with their answers, until you restore or purge them.",
    Action.RESTORE: "They come back with all their answers.",
    Action.MERGE: "Every answer is kept and counts for the other tag, which takes the name as an "
    "alias. Where one person has said yes to one and no to the other, yes wins.",
    Action.RETIRE: "It leaves the suggestions, the search and the results. Its answers are kept.",
}


def _planned(request: HttpRequest, project: Project) -> Change:
    """The query says it all, so that the page that asks and the request that confirms agree."""
    action, chosen = typed(request, "action"), None
    require(action in Action.values, "Choose an action.")
    if action in OPERATIONS and "whole" in request.GET:
        form = FilterForm(project, request.GET)
        require(form.is_valid(), "The filter is not valid.")
        chosen = form.cleaned_data
    elif action in OPERATIONS:
        state = {"state": "deleted"} if action == Action.RESTORE else {}
        picked = ImageFilter(data={"id": request.GET.getlist("id")} | state)
        require(request.GET.get("id") and picked.is_valid(), "Select some images first.")
        chosen = picked.validated_data
    names = {"tag": typed(request, "name"), "into": typed(request, "into")}
    return changes.plan(project, signed_in(request), action, chosen=chosen, **names)


@for_manager
def confirm_change(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        change = _planned(request, project)
        if request.method == "POST":
            changes.make(change)
            messages.success(request, f"The change is made: {change}. You can undo it here.")
            return redirect("admin:activity", project.slug)
    except ValidationError as error:
        return page(request, "change", "This cannot be done", project=project, error=explain(error))
    reach = changes.reach(change, changes.COUNTED)
    return page(
        request,
        "change",
        str(change),
        project=project,
        reach=reach,
        has_more=reach["images"] == changes.COUNTED,
        is_of_images=change.action in OPERATIONS,
        effect=EFFECTS[Action(change.action)],
        examples=changes.examples(change, 12),
    )


@require_POST
@for_manager
def undo_change(request: HttpRequest, project: Project, change_id: int) -> HttpResponse:
    change = get_object_or_404(project.changes, pk=change_id)
    with telling(request, f"Undone: {change}."):
        changes.undo(change, signed_in(request))
    return redirect("admin:activity", project.slug)
