"""A reviewer's messages."""

from rest_framework import serializers

from tagloom.annotations.decisions import decide, withdraw
from tagloom.annotations.flags import resolve_flag
from tagloom.core.validation import Id
from tagloom.projects.models import Role
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.workspace.api import Comment, QueueQuery
from tagloom.workspace.desk import AboutImage, Desk, Message, handles
from tagloom.workspace.reviewing import review_page
from tagloom.workspace.screens import Json, tile


class Cases(Message, QueueQuery):
    pass


class Decide(AboutImage):
    tag = serializers.CharField()
    value = serializers.BooleanField(allow_null=True)  # null takes one's own decision back
    comment = Comment()


class Resolve(Message):
    flag = Id()
    comment = Comment()


@handles("cases", Cases)
def cases(desk: Desk, body: Json) -> Json:
    page = review_page(desk.access(Role.REVIEWER)[0], body["queue"], body["start"])
    return vars(page) | {"cases": [vars(case) | {"image": tile(case.image)} for case in page.cases]}


@handles("decide", Decide)
def settle(desk: Desk, body: Json) -> Json:
    image, _ = desk.fetch(body["image"], Role.REVIEWER)
    vocabulary = vocabulary_at(image.project.revision)
    tag_id = vocabulary.id_in_use(body["tag"])
    if body["value"] is None:
        same = [tag_id, *vocabulary.rules.merged_into(tag_id)]
        withdraw(desk.project_id, image.decisions.filter(tag__in=same, user=desk.user))
    else:
        values = {tag_id: body["value"]}
        decide(desk.project_id, [image.pk], values, desk.user, body["comment"], body["id"])
    return {}


@handles("resolve", Resolve)
def resolve(desk: Desk, body: Json) -> Json:
    resolve_flag(desk.access(Role.REVIEWER)[0].pk, body["flag"], body["comment"])
    return {}
