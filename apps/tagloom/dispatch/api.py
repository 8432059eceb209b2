from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.drafts import TagValues
from tagloom.annotations.results import names_with
from tagloom.annotations.serializers import ActiveTime, Answers, ShownTags, tag_values
from tagloom.annotations.submissions import Work
from tagloom.core.validation import validated
from tagloom.dispatch import services
from tagloom.dispatch.visibility import visible_tags, with_visible_tag
from tagloom.galleries.access import fetch_image, fetch_image_details
from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.models import Revision, Role
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at, with_tags
from tagloom.users.authentication import signed_in
from tagloom.users.models import User


class ImagePages(CursorPagination):
    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class Submit(Answers):
    shown = ShownTags(default=dict)
    active_ms = ActiveTime()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs = super().validate(attrs)
        if "positive" not in self.initial_data:
            raise serializers.ValidationError({"positive": "Required; send [] for no tags."})
        return attrs


def image_row(image: Image, values: TagValues, vocabulary: Vocabulary) -> dict[str, Any]:
    return {
        "id": image.pk,
        "path": image.path,
        "gallery": image.gallery.name,
        "width": image.picture.width,
        "height": image.picture.height,
        "display_url": image.display_url,
        "thumbnail_url": image.thumbnail_url,
        "state": image.state,
        "tags": names_with(True, values, vocabulary),
        "negative_tags": names_with(False, values, vocabulary),
    }


def image_rows(user: User, role: Role, images: Sequence[Image]) -> list[dict[str, Any]]:
    if not images:
        return []
    values = visible_tags(user, role, [image.pk for image in images])
    # Read after the tags, so that it has all their names.
    vocabulary = vocabulary_at(Revision.read(images[0].project_id))
    return [image_row(image, values[image.pk], vocabulary) for image in images]


@api_view(["GET"])
def list_images(request: Request, slug: str) -> Response:
    user = signed_in(request)
    project, role = policy.fetch_project(user, slug)
    images, vocabulary = (
        project.images.select_related("gallery", "picture"),
        vocabulary_at(project.revision),
    )
    for name in request.query_params.getlist("tag"):
        known = name in vocabulary
        images = (
            with_visible_tag(user, role, images, vocabulary.id_of(name)) if known else images.none()
        )
    pages = ImagePages()
    page = pages.paginate_queryset(images, request) or []
    return pages.get_paginated_response(image_rows(user, role, page))


@api_view(["GET"])
def show_image(request: Request, image_id: int) -> Response:
    user = signed_in(request)
    image, role = fetch_image_details(user, image_id)
    return Response(image_rows(user, role, [image])[0])


@api_view(["POST"])
def next_image(request: Request, slug: str) -> Response:
    user = signed_in(request)
    project, _ = policy.fetch_project(user, slug)
    image_id = services.lease_next(project.pk, user)
    if image_id is None:
        return Response(status=204)
    image, _ = fetch_image_details(user, image_id)
    return Response({"image": image_row(image, {}, vocabulary_at(project.revision))})


@api_view(["POST"])
def submit_image(request: Request, image_id: int) -> Response:
    user = signed_in(request)
    image, role = fetch_image(user, image_id)
    body = validated(Submit, request.data)
    names = body["positive"] + body["negative"]
    with transaction.atomic():
        creatable = names if policy.may_create_tags(image.project, role) else []
        vocabulary = with_tags(image.project.revision, creatable, user)
        answers = tag_values(vocabulary, body["positive"], body["negative"])
        shown = {vocabulary.id_of(name): source for name, source in body["shown"].items()}
        work = Work(image.pk, answers, shown, body["active_ms"])
        [submission] = services.submit(image.project_id, user, [work])
    reply = {
        "id": submission.pk,
        "image": image.pk,
        "positive": names_with(True, answers, vocabulary),
        "negative": names_with(False, answers, vocabulary),
        "surplus": submission.surplus,
    }
    return Response(reply)


@api_view(["POST"])
def skip_image(request: Request, image_id: int) -> Response:
    image, _ = fetch_image(signed_in(request), image_id)
    services.skip(image, signed_in(request))
    return Response(status=204)


urlpatterns = [
    path("projects/<slug:slug>/images/", list_images),
    path("projects/<slug:slug>/next/", next_image),
    path("images/<int:image_id>/", show_image),
    path("images/<int:image_id>/submit/", submit_image),
    path("images/<int:image_id>/skip/", skip_image),
]
