"""What a person can look up while tagging. None of it writes."""

from django.db.models import Count, Sum
from rest_framework import serializers

from tagloom.annotations.models import Submission
from tagloom.annotations.results import names_with, progress_of
from tagloom.dispatch.visibility import examples_of, views_of
from tagloom.projects.models import Role
from tagloom.projects.vocabulary import current_vocabulary, vocabulary_at
from tagloom.workspace import screens
from tagloom.workspace.desk import Desk, Message, handles
from tagloom.workspace.screens import Json, tile

EXAMPLES = 4
HISTORY_PAGE = 48


class Guide(Message):
    tags = serializers.ListField(child=serializers.CharField(), max_length=40)


class History(Message):
    page = serializers.IntegerField(default=0, min_value=0, max_value=10**6)


@handles("vocabulary")
def vocabulary(desk: Desk, body: Json) -> Json:
    return screens.vocabulary(desk.project().revision)


@handles("examples", Guide)
def examples(desk: Desk, body: Json) -> Json:
    tags = vocabulary_at(desk.project().revision)
    known = [name for name in body["tags"] if name in tags]
    found = {name: examples_of(desk.user, tags.id_of(name), EXAMPLES) for name in known}
    return {"examples": {name: list(map(tile, images)) for name, images in found.items()}}


@handles("history", History)
def history(desk: Desk, body: Json) -> Json:
    own = Submission.objects.filter(user=desk.user, project=desk.project())
    start = body["page"] * HISTORY_PAGE
    listed = own.filter(image__deleted_at=None).select_related("image").order_by("-pk")
    images = [each.image for each in listed[start : start + HISTORY_PAGE]]
    views, tags = views_of(desk.user, Role.ANNOTATOR, images), current_vocabulary(desk.project_id)
    totals = own.aggregate(submitted=Count("pk"), active_ms=Sum("active_ms", default=0))
    return {
        "progress": progress_of(desk.project_id) | totals,
        "tiles": [
            tile(image) | {"tags": names_with(True, views[image.pk].values, tags)}
            for image in images
        ],
        "more": totals["submitted"] > start + HISTORY_PAGE,
    }
