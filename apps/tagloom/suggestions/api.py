from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.drafts import current_answers
from tagloom.annotations.serializers import Answers, tag_values
from tagloom.core.validation import validated
from tagloom.galleries.access import fetch_image
from tagloom.jobs.api import JobSerializer
from tagloom.jobs.services import enqueue
from tagloom.projects import policy
from tagloom.projects.models import PreannotationMethod, Role, SuggestionMethod
from tagloom.projects.vocabulary import MAX_TAGS, vocabulary_at
from tagloom.suggestions import preannotations, services, training
from tagloom.users.authentication import signed_in


class Suggest(Answers):
    n = serializers.IntegerField(default=15, min_value=1, max_value=MAX_TAGS)
    method = serializers.ChoiceField(SuggestionMethod.choices, default=None, allow_null=True)


class Preannotate(serializers.Serializer[Any]):
    n = serializers.IntegerField(default=15, min_value=1, max_value=MAX_TAGS)
    method = serializers.ChoiceField(PreannotationMethod.choices, default=None)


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
    found = preannotations.guesses(image, current_answers(image.pk, user), query["method"])
    return Response({"results": [each._asdict() for each in found[: query["n"]]]})


@api_view(["POST"])
def train(request: Request, slug: str) -> Response:
    project, _ = policy.fetch_project(signed_in(request), slug, Role.MANAGER)
    return Response(JobSerializer(enqueue(training.train, project.pk)).data, status=202)


urlpatterns = [
    path("images/<int:image_id>/suggest/", suggest),
    path("images/<int:image_id>/preannotations/", list_preannotations),
    path("projects/<slug:slug>/train/", train),
]
