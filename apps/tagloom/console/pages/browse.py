"""The grid of images: filtered, searched, and in groups of near-duplicates."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from tagloom.annotations.filters import State, filtered
from tagloom.annotations.results import names_with, results_of
from tagloom.console.filtering import FilterForm
from tagloom.console.pages.base import for_manager, page, paged, telling, typed
from tagloom.curation.bin import start_purging_images
from tagloom.curation.duplicates import find_duplicates
from tagloom.curation.models import Action
from tagloom.curation.operations import OPERATIONS
from tagloom.galleries.models import Duty, Image
from tagloom.jobs.runner import start
from tagloom.jobs.services import enqueue, latest
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.suggestions.search import search
from tagloom.users.authentication import signed_in

PAGE_SIZE = 60
COUNTED = 10_000
QUICK_SEARCH = 10_000  # images


def _number(request: HttpRequest, name: str) -> int:
    text = typed(request, name)
    return int(text) if text.isdecimal() and len(text) < 18 else 0


def _tiles(project: Project, images: list[Image]) -> list[tuple[Image, str]]:
    results, vocabulary = results_of([image.pk for image in images]), current_vocabulary(project.pk)
    return [(image, ", ".join(names_with(True, results[image.pk], vocabulary))) for image in images]


@for_manager
def browse(request: HttpRequest, project: Project) -> HttpResponse:
    phrase, like = typed(request, "q")[:200], _number(request, "like")
    job_id = _number(request, "search")
    job = project.jobs.filter(kind=search.name, pk=job_id).first() if job_id else None
    if (phrase or like) and job is None:
        quick = not phrase and not project.images.all()[QUICK_SEARCH:].exists()
        query = request.GET.copy()
        query["search"] = str(start(search, project.pk, quick=quick, phrase=phrase, like=like).pk)
        return redirect(f"{reverse('admin:images', args=[project.slug])}?{query.urlencode()}")

    form = FilterForm(project, request.GET)
    images = filtered(project, form.cleaned_data) if form.is_valid() else Image.objects.none()
    found = (
        _in_order(images, job.result or []) if job else _page_of(images, _number(request, "after"))
    )
    in_bin = form.is_valid() and form.cleaned_data.get("state") == State.DELETED
    return page(
        request,
        "images",
        "The bin" if in_bin else "Images",
        project=project,
        form=form,
        phrase=phrase,
        job=job,
        in_bin=in_bin,
        actions=[(a.value, a.label) for a in OPERATIONS if (a == Action.RESTORE) == in_bin],
        tiles=_tiles(project, found.pop("images")),
        **found,
    )


def _in_order(images: QuerySet[Image], image_ids: list[int]) -> dict[str, Any]:
    found = images.in_bulk(image_ids)
    return {"images": [found[each] for each in image_ids if each in found], "count": len(found)}


def _page_of(images: QuerySet[Image], after: int) -> dict[str, Any]:
    """By id and not by offset, and counted only so far, so that a page costs the same anywhere."""
    ids = list(
        images.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True)[: COUNTED + 1]
    )
    return {
        "images": list(Image.with_deleted.filter(pk__in=ids[:PAGE_SIZE]).order_by("pk")),
        "after": ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else None,
        "is_later": bool(after),
        "count": min(len(ids), COUNTED),
        "has_more": len(ids) > COUNTED,
    }


def _worth(tile: tuple[Image, str]) -> tuple[int, ...]:
    image, tags = tile
    return image.duty == Duty.GOLD, bool(tags), image.finished, image.submitted


@for_manager
def duplicates(request: HttpRequest, project: Project) -> HttpResponse:
    job = latest(find_duplicates, project.pk)
    if job is None or request.method == "POST":
        enqueue(find_duplicates, project.pk)
        return redirect("admin:duplicates", project.slug)
    shown = paged(request, job.result or [], 20)
    images = project.images.filter(pk__in=[each for group in shown for each in group])
    tiles = {image.pk: (image, tags) for image, tags in _tiles(project, list(images))}
    left = [[tiles[each] for each in group if each in tiles] for group in shown]
    groups = [sorted(group, key=_worth, reverse=True) for group in left if len(group) > 1]
    spare = {
        image.pk
        for (_, kept_tags), *others in groups
        for image, tags in others
        if not image.duty and tags in ("", kept_tags)
    }
    context = {"job": job, "shown": shown, "groups": groups, "selected": spare}
    return page(request, "duplicates", "Near-duplicates", project=project, **context)


@for_manager
def purge(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method != "POST":
        count = filtered(project, {"state": State.DELETED}).count()
        return page(request, "purge", "Purge the bin", project=project, count=count)
    with telling(request, "The bin is being purged."):
        start_purging_images(project, signed_in(request))
    return redirect("admin:images", project.slug)
