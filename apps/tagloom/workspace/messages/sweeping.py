"""One tag on many images: a sweep's page, or a range of frames."""

from django.utils.translation import ngettext
from rest_framework import serializers

from tagloom.annotations.models import Source
from tagloom.dispatch import sweeps
from tagloom.dispatch.admission import Detour
from tagloom.dispatch.api.sweeps import MAX_IMAGES, SweepAnswers, SweepQuestion
from tagloom.galleries.models import Image
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.sweeps import Order
from tagloom.workspace.desk import AboutImage, Desk, Message, handles, told
from tagloom.workspace.screens import Json, tile


class Page(Message, SweepQuestion):
    pass


class Confirm(Message, SweepAnswers):
    source = serializers.ChoiceField([Source.SWEPT, Source.RANGE])  # type: ignore[assignment]


@handles("sweep", Page)
def next_page(desk: Desk, body: Json) -> Json:
    project, role = desk.access()
    tag_id = vocabulary_at(project.revision).id_in_use(body["tag"])
    try:
        page = sweeps.claim_page(project, desk.user, role, tag_id, Order(body["order"]))
    except Detour as detour:
        return told(detour)
    images = Image.with_deleted.in_bulk(page)
    return {"tiles": [tile(images[each]) | {"probability": page[each]} for each in page]}


@handles("confirm", Confirm)
def confirm(desk: Desk, body: Json) -> Json:
    project, role = desk.access()
    surplus, why = sweeps.confirm(
        project.pk,
        desk.user,
        role,
        vocabulary_at(project.revision).id_in_use(body["tag"]),
        body["values"],
        source=body["source"],
        message_id=body["id"],
        active_ms=body["active_ms"],
    )
    if not surplus:
        return {"surplus": 0}
    refused = ngettext("%d answer does not count.", "%d answers do not count.", surplus) % surplus
    return {"surplus": surplus, "detail": f"{refused} {why}"}


@handles("frames", AboutImage)
def following_frames(desk: Desk, body: Json) -> Json:
    image = desk.fetch(body["image"])[0]
    later = Image.objects.filter(gallery=image.gallery_id, position__gt=image.position)
    return {"tiles": [tile(each) for each in later.order_by("position")[:MAX_IMAGES]]}
