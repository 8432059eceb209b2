"""What a person can look up while tagging. None of it writes."""

from django.db.models import Count, Sum
from rest_framework import serializers

from tagloom.annotations.models import Submission
from tagloom.annotations.results import names_with, with_progress
from tagloom.dispatch.visibility import visible_tags, with_visible_tag
from tagloom.projects import policy
from tagloom.projects.models import Project, Revision, Role
from tagloom.projects.vocabulary import vocabulary_at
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
    return {"tags": desk.vocabulary()["tags"]}


@handles("examples", Guide)
def examples(desk: Desk, body: Json) -> Json:
    project, role = policy.fetch_project(desk.user, desk.slug)
    tags = vocabulary_at(project.revision)
    found = {
        name: with_visible_tag(desk.user, role, project.images.all(), tags.id_of(name))[:EXAMPLES]
        for name in body["tags"]
        if name in tags
    }
    return {"examples": {name: list(map(tile, images)) for name, images in found.items()}}


@handles("history", History)
def history(desk: Desk, body: Json) -> Json:
    project = (
        with_progress(Project.objects.filter(pk=desk.project().pk))
        .values("total", "finished")
        .get()
    )
    own = Submission.objects.filter(user=desk.user, image__project=desk.project_id)
    start = body["page"] * HISTORY_PAGE
    images = [
        each.image
        for each in own.select_related("image").order_by("-pk")[start : start + HISTORY_PAGE]
    ]
    answers = visible_tags(desk.user, Role.ANNOTATOR, [image.pk for image in images])
    tags = vocabulary_at(Revision.read(desk.project_id))
    totals = own.aggregate(submitted=Count("pk"), active_ms=Sum("active_ms", default=0))
    return {
        "progress": dict(project) | totals,
        "tiles": [
            tile(image) | {"tags": names_with(True, answers[image.pk], tags)} for image in images
        ],
        "more": totals["submitted"] > start + HISTORY_PAGE,
    }
