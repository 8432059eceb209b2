from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.core.exceptions import PermissionDenied
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from tagloom.annotations.filters import ImageFilter, filtered
from tagloom.annotations.history import Event, history_of
from tagloom.annotations.results import names_with
from tagloom.annotations.serializers import TagNames
from tagloom.core.schema import Shape, documented
from tagloom.core.validation import Id, validated
from tagloom.dispatch.visibility import views_of, with_visible_tag
from tagloom.galleries.access import ImageApi, fetch_image_details
from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Role
from tagloom.projects.vocabulary import current_vocabulary, vocabulary_at
from tagloom.users.models import User

FOR_ANNOTATORS = {"tag", "gallery", "id"}


class ImageRow(Shape):
    """Annotators see the results only of images that they cannot be given, and else their own."""

    id = serializers.IntegerField()
    path = serializers.CharField()
    gallery = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    time_ms = serializers.IntegerField(allow_null=True, help_text="Of a video's frame.")
    display_url = serializers.CharField()
    thumbnail_url = serializers.CharField()
    state = serializers.ChoiceField(["open", "finished"])
    tags = TagNames()
    negative_tags = TagNames()
    confidence = serializers.DictField(child=serializers.FloatField())


class ImageQuery(ImageFilter):
    id = serializers.ListField(child=Id(), required=False, max_length=500)  # an address is short


class HistoryEvent(DataclassSerializer[Event]):
    class Meta:
        dataclass = Event


class ImageHistory(Shape):
    results = HistoryEvent(many=True)


def image_rows(user: User, role: Role, images: Sequence[Image]) -> list[dict[str, Any]]:
    if not images:
        return []
    views = views_of(user, role, images)
    vocabulary = current_vocabulary(images[0].project_id)
    return [
        {
            "id": image.pk,
            "path": image.path,
            "gallery": image.gallery.name,
            "width": image.picture.width,
            "height": image.picture.height,
            "time_ms": image.time_ms,
            "display_url": image.display_url,
            "thumbnail_url": image.thumbnail_url,
            "state": "finished" if (view := views[image.pk]).finished else "open",
            "tags": names_with(True, view.values, vocabulary),
            "negative_tags": names_with(False, view.values, vocabulary),
            "confidence": {vocabulary.names_by_id[t]: c for t, c in view.confidence.items()},
        }
        for image in images
    ]


class Images(ProjectApi):
    readers = Role.ANNOTATOR

    @documented("list_images", reply=ImageRow(many=True), query=ImageQuery)
    def get(self, request: Request, slug: str) -> Response:
        """Annotators may filter only by `tag`, `gallery` and `id`."""
        query = request.query_params.copy()
        for paging in ("cursor", "page_size"):
            query.pop(paging, None)
        chosen = dict(validated(ImageQuery, query))
        names = []
        if not policy.sees_all_results(self.role):
            if chosen.keys() - FOR_ANNOTATORS:
                raise PermissionDenied("Annotators may filter only by tag, gallery and id.")
            names = chosen.pop("tag", [])
        images, vocabulary = filtered(self.project, chosen), vocabulary_at(self.project.revision)
        for name in names:
            tag_id = vocabulary.id_of(name) if name in vocabulary else 0
            images = with_visible_tag(self.user, images, tag_id)
        page = self.paginate_queryset(images.select_related("gallery", "picture")) or []
        return self.get_paginated_response(image_rows(self.user, self.role, page))


class OneImage(ImageApi):
    fetch = fetch_image_details

    @documented("show_image", reply=ImageRow)
    def get(self, request: Request, image_id: int) -> Response:
        return Response(image_rows(self.user, self.role, [self.image])[0])


class History(ImageApi):
    needed = Role.REVIEWER

    @documented("show_image_history", reply=ImageHistory)
    def get(self, request: Request, image_id: int) -> Response:
        return Response({"results": [asdict(event) for event in history_of(self.image)]})
