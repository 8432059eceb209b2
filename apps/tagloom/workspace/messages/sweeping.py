"""One tag on many images: a sweep's page, or a range of frames."""

from rest_framework import serializers

from tagloom.annotations.models import Source
from tagloom.annotations.serializers import ActiveTime
from tagloom.dispatch import sweeps
from tagloom.galleries.models import Image
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.sweeps import Order
from tagloom.workspace.desk import AboutImage, Desk, Message, handles
from tagloom.workspace.screens import Json, tile

MAX_RANGE = 200  # frames


def _image_ids() -> serializers.ListField:
    number = serializers.IntegerField(min_value=0, max_value=2**63 - 1)
    return serializers.ListField(child=number, default=list, max_length=MAX_RANGE)


class Page(Message):
    tag = serializers.CharField()
    order = serializers.ChoiceField(list(Order))


class Confirm(Message):
    tag = serializers.CharField()
    yes = _image_ids()
    no = _image_ids()
    source = serializers.ChoiceField([Source.SWEPT, Source.RANGE])  # type: ignore[assignment]
    active_ms = ActiveTime()

    def validate(self, attrs: Json) -> Json:
        if set(attrs["yes"]) & set(attrs["no"]):
            raise serializers.ValidationError("An image cannot be both yes and no.")
        return attrs


@handles("sweep", Page)
def next_page(desk: Desk, body: Json) -> Json:
    project = desk.project()
    tag_id = vocabulary_at(project.revision).id_of(body["tag"])
    page = sweeps.claim_page(project, desk.user, tag_id, Order(body["order"]))
    images = Image.objects.in_bulk(page)
    return {"tiles": [tile(images[each]) | {"probability": page[each]} for each in page]}


@handles("confirm", Confirm)
def confirm(desk: Desk, body: Json) -> Json:
    surplus = sweeps.confirm(
        desk.project_id,
        desk.user,
        vocabulary_at(desk.project().revision).id_of(body["tag"]),
        dict.fromkeys(body["yes"], True) | dict.fromkeys(body["no"], False),
        source=body["source"],
        message_id=body["id"],
        active_ms=body["active_ms"],
    )
    return {"surplus": surplus}


@handles("frames", AboutImage)
def following_frames(desk: Desk, body: Json) -> Json:
    image = desk.fetch(body["image"])[0]
    later = Image.objects.filter(gallery=image.gallery_id, position__gt=image.position)
    return {"tiles": [tile(each) for each in later.order_by("position")[:MAX_RANGE]]}
