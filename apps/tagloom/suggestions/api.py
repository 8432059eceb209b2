import base64
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.drafts import current_answers
from tagloom.annotations.serializers import Answers, tag_values
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.engine.arrays import Floats
from tagloom.galleries.access import fetch_image
from tagloom.jobs.api import JobSerializer
from tagloom.jobs.services import enqueue
from tagloom.projects import policy
from tagloom.projects.models import PreannotationMethod, Project, Role, SuggestionMethod
from tagloom.projects.vocabulary import MAX_TAGS, vocabulary_at
from tagloom.suggestions import preannotations, services, training
from tagloom.suggestions.features import unpack
from tagloom.suggestions.lwtp_settings import LWTP_FIELDS, change_lwtp_settings
from tagloom.suggestions.models import LwtpSettings
from tagloom.suggestions.similar import MAX_SIMILAR, MAX_VECTORS, similar_images
from tagloom.users.authentication import signed_in


class Suggest(Answers):
    n = serializers.IntegerField(default=15, min_value=1, max_value=MAX_TAGS)
    method = serializers.ChoiceField(SuggestionMethod.choices, default=None, allow_null=True)


class Preannotate(serializers.Serializer[Any]):
    n = serializers.IntegerField(default=15, min_value=1, max_value=MAX_TAGS)
    method = serializers.ChoiceField(PreannotationMethod.choices, default=None)


class Vectors(serializers.Field):  # type: ignore[type-arg]
    def to_internal_value(self, data: Any) -> Floats:
        try:
            vectors = np.stack([unpack(base64.b64decode(each, validate=True)) for each in data])
        except (TypeError, ValueError):
            vectors = None
        if vectors is None or len(vectors) > MAX_VECTORS or not np.isfinite(vectors).all():
            raise serializers.ValidationError(
                f"Expected 1 to {MAX_VECTORS} vectors of one length, each as float16 in Base64."
            )
        return vectors


class FindSimilar(serializers.Serializer[Any]):
    extractor = serializers.CharField(max_length=40)
    vectors = Vectors()
    n = serializers.IntegerField(default=10, min_value=1, max_value=MAX_SIMILAR)


class OwnProjects(serializers.SlugRelatedField):  # type: ignore[type-arg]
    def get_queryset(self) -> QuerySet[Project]:
        return policy.reachable(self.context["user"], Project.objects.all(), Role.REVIEWER)


class LwtpSerializer(KnownFieldsOnly, serializers.ModelSerializer[LwtpSettings]):
    reference_project = OwnProjects("slug", allow_null=True)

    class Meta:
        model = LwtpSettings
        fields = LWTP_FIELDS
        extra_kwargs = {"reference_token": {"write_only": True}}


@api_view(["POST"])
def suggest(request: Request, image_id: int) -> Response:
    image, role = fetch_image(signed_in(request), image_id)
    body = validated(Suggest, request.data)
    vocabulary = vocabulary_at(image.project.revision)
    names = body["positive"], body["negative"]
    if policy.may_create_tags(image.project, role):
        # A tag that the caller is about to create says nothing yet.
        names = tuple([name for name in each if name in vocabulary] for each in names)
    found = services.suggest(image, tag_values(vocabulary, *names), body["n"], body["method"])
    return Response({"suggestions": [each._asdict() for each in found]})


@api_view(["GET"])
def list_preannotations(request: Request, image_id: int) -> Response:
    user = signed_in(request)
    image, _ = fetch_image(user, image_id)
    query = validated(Preannotate, request.query_params)
    found = preannotations.guesses(
        image, current_answers(image.pk, user), query["n"], query["method"]
    )
    return Response({"results": [each._asdict() for each in found]})


@api_view(["POST"])
def train(request: Request, slug: str) -> Response:
    project, _ = policy.fetch_project(signed_in(request), slug, Role.MANAGER)
    return Response(JobSerializer(enqueue(training.train, project.pk)).data, status=202)


@api_view(["POST"])
def find_similar(request: Request, slug: str) -> Response:
    project, _ = policy.fetch_project(signed_in(request), slug, Role.REVIEWER)
    body = validated(FindSimilar, request.data)
    return Response(
        {"results": similar_images(project, body["extractor"], body["vectors"], body["n"])}
    )


@api_view(["GET", "PATCH"])
def show_or_change_lwtp(request: Request, slug: str) -> Response:
    user = signed_in(request)
    project, _ = policy.fetch_project(user, slug, Role.MANAGER)
    settings = LwtpSettings.of(project)
    if request.method == "PATCH":
        changes = LwtpSerializer(settings, request.data, partial=True, context={"user": user})
        changes.is_valid(raise_exception=True)
        settings = change_lwtp_settings(project, user, **changes.validated_data)
    return Response(LwtpSerializer(settings).data)


urlpatterns = [
    path("projects/<slug:slug>/similar/", find_similar),
    path("projects/<slug:slug>/lwtp/", show_or_change_lwtp),
    path("images/<int:image_id>/suggest/", suggest),
    path("images/<int:image_id>/preannotations/", list_preannotations),
    path("projects/<slug:slug>/train/", train),
]
