"""Choose images. The same filter serves the browser, bulk changes, exports and the API."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from rest_framework import serializers

from tagloom.annotations.flags import open_flags
from tagloom.annotations.models import ResultingTag, Submission
from tagloom.core.validation import Id, KnownFieldsOnly, Share
from tagloom.galleries.models import Duty, Image
from tagloom.galleries.sources import path_key
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import current_vocabulary

Filter = Mapping[str, Any]

MANY_RESULTS = 200_000


class State(models.TextChoices):
    OPEN = "open"
    FINISHED = "finished"
    DISPUTED = "disputed"
    FLAGGED = "flagged"
    GOLD = "gold"
    DELETED = "deleted", "In the bin"


def _names(meaning: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(), required=False, max_length=50, help_text=meaning
    )


class ImageFilter(KnownFieldsOnly):
    tag = _names("Has all of these.")
    any_tag = _names("Has at least one of these.")
    not_tag = _names("Has none of these.")
    gallery = serializers.CharField(required=False, help_text="Its name, or / for the top folder.")
    state = serializers.ChoiceField(State.choices, required=False)
    annotator = serializers.CharField(required=False, help_text="Has submitted it.")
    min_confidence = Share(required=False, help_text="Of the named tags, or else of all its tags.")
    max_confidence = Share(required=False, help_text="Of the named tags, or else of any of them.")
    id = serializers.ListField(child=Id(), required=False, max_length=10_000)


def filtered(project: Project, chosen: Filter) -> QuerySet[Image]:
    """`chosen` is what ImageFilter has validated. An unknown tag is on no image."""
    images = _in_state(project, chosen.get("state"))
    if chosen.get("id") is not None:
        images = images.filter(pk__in=chosen["id"])
    if name := chosen.get("gallery"):
        galleries = project.galleries.filter(name=path_key(name).strip("/"))
        images = images.filter(gallery=galleries.values_list("pk", flat=True).first() or 0)
    if name := chosen.get("annotator"):
        own = Submission.objects.filter(project=project, user__username=name)
        images = images.filter(pk__in=own.values("image"))
    return _with_tags(project, images, chosen)


def _in_state(project: Project, state: str | None) -> QuerySet[Image]:
    if state == State.DELETED:
        return Image.with_deleted.filter(project=project, deleted_at__isnull=False)
    conditions: dict[str | None, Q] = {
        None: Q(),
        State.OPEN: Q(finished=False),
        State.FINISHED: Q(finished=True),
        State.DISPUTED: Q(pk__in=ResultingTag.objects.filter(disputed=True).values("image")),
        State.FLAGGED: Q(pk__in=open_flags(project.pk).values("image")),
        State.GOLD: Q(duty=Duty.GOLD),
    }
    return project.images.filter(conditions[state])


def having(rows: QuerySet[ResultingTag]) -> Q:
    """Images with one of these results.

    A few results lead to their images. Where there are many, listing them takes longer than asking
    one image after another until a page is full.
    """
    if rows[MANY_RESULTS:].exists():
        return Q(Exists(rows.filter(image=OuterRef("pk"))))
    return Q(pk__in=rows.values("image"))


def _with_tags(project: Project, images: QuerySet[Image], chosen: Filter) -> QuerySet[Image]:
    vocabulary, present = current_vocabulary(project.pk), ResultingTag.objects.filter(present=True)
    least, most = chosen.get("min_confidence"), chosen.get("max_confidence")

    def rows_of(names: Iterable[str]) -> QuerySet[ResultingTag]:
        return ResultingTag.objects.giving([vocabulary.id_of(n) for n in names if n in vocabulary])

    wanted = [[name] for name in chosen.get("tag", ())]
    wanted += [names] if (names := chosen.get("any_tag")) else []
    for names in wanted:
        rows = rows_of(names)
        if least is not None or most is not None:
            rows = rows.filter(confidence__range=(least or 0, 1 if most is None else most))
        images = images.filter(having(rows))
    if names := chosen.get("not_tag"):
        images = images.exclude(Exists(rows_of(names).filter(image=OuterRef("pk"))))
    if not wanted and least is not None:
        doubtful = present.filter(image=OuterRef("pk"), confidence__lt=least)
        images = images.filter(having(present.filter(confidence__gte=least)), ~Exists(doubtful))
    if not wanted and most is not None:
        images = images.filter(having(present.filter(confidence__lte=most)))
    return images
