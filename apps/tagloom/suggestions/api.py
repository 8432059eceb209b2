import base64
from threading import BoundedSemaphore
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.schema import Shape, documented
from tagloom.core.validation import Id, KnownFieldsOnly, Share, require, validated
from tagloom.engine.arrays import Floats
from tagloom.galleries.services import MAX_FILE_BYTES
from tagloom.jobs.api import JobState, job_response
from tagloom.jobs.models import Job, State
from tagloom.jobs.services import enqueue, wait_for
from tagloom.projects import policy
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Project, Role
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions import predictions, training
from tagloom.suggestions.features import unpack
from tagloom.suggestions.lwtp_settings import LWTP_FIELDS, change_lwtp_settings
from tagloom.suggestions.models import LwtpSettings
from tagloom.suggestions.search import search
from tagloom.suggestions.similar import MAX_SIMILAR, MAX_VECTORS, similar_images

PATIENCE_S = 20
_waiting = BoundedSemaphore(2)  # each holds one of the few threads that serve requests


@extend_schema_field({"type": "array", "items": {"type": "string", "format": "byte"}})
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


class FindSimilar(Shape):
    extractor = serializers.CharField(max_length=40)
    vectors = Vectors()
    n = serializers.IntegerField(default=10, min_value=1, max_value=MAX_SIMILAR)


class SimilarImage(Shape):
    id = serializers.IntegerField()
    similarity = serializers.FloatField()
    tags = serializers.ListField(child=serializers.CharField())


class SimilarImages(Shape):
    results = serializers.ListField(child=SimilarImage(many=True))


@extend_schema_field(str)
class OwnProjects(serializers.SlugRelatedField):  # type: ignore[type-arg]
    def get_queryset(self) -> QuerySet[Project]:
        return policy.reachable(self.context["user"], Project.objects.all(), Role.REVIEWER)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(serializers.SlugField().run_validation(data))


class LwtpSteps(KnownFieldsOnly, serializers.ModelSerializer[LwtpSettings]):
    reference_project = OwnProjects("slug", allow_null=True)

    class Meta:
        model = LwtpSettings
        fields = LWTP_FIELDS
        extra_kwargs = {"reference_token": {"write_only": True}}


class ImagePrediction(KnownFieldsOnly):
    image = Id()
    tags = serializers.DictField(child=Share(), help_text="A probability for each tag's name.")


class NewPredictions(KnownFieldsOnly):
    model = serializers.CharField(max_length=100)
    predictions = serializers.ListField(child=ImagePrediction(), max_length=1000)


class SentPicture(Shape):
    file = serializers.FileField()
    n = serializers.IntegerField(default=15, min_value=1, max_value=1000)


class Search(KnownFieldsOnly):
    phrase = serializers.CharField(max_length=200, required=False)
    like = Id(required=False, help_text="The id of an image.")


def _awaited(job: Job) -> Response:
    """200 with the job's result if that comes soon, and otherwise 202."""
    if _waiting.acquire(blocking=False):
        try:
            job = wait_for(job, PATIENCE_S)
        finally:
            _waiting.release()
    if job.state == State.FAILED:
        raise ValidationError(job.error)
    return Response(JobState(job).data, status=202 if job.is_active else 200)


class Train(ProjectApi):
    @documented("train", reply=JobState, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Bring features, consensus and every model up to date with all earlier submits."""
        return job_response(enqueue(training.train, self.project.pk))


class Similar(ProjectApi):
    writers = Role.REVIEWER

    @documented("find_similar", FindSimilar, SimilarImages)
    def post(self, request: Request, slug: str) -> Response:
        """What another Tagloom server calls for LWTP's label supplement."""
        body = validated(FindSimilar, request.data)
        found = similar_images(self.project, body["extractor"], body["vectors"], body["n"])
        return Response({"results": found})


class Lwtp(ProjectApi):
    @documented("show_lwtp", reply=LwtpSteps)
    def get(self, request: Request, slug: str) -> Response:
        return Response(LwtpSteps(LwtpSettings.of(self.project)).data)

    @documented("change_lwtp", LwtpSteps, LwtpSteps)
    def patch(self, request: Request, slug: str) -> Response:
        changes = validated(LwtpSteps, request.data, partial=True, context={"user": self.user})
        return Response(LwtpSteps(change_lwtp_settings(self.project, self.user, **changes)).data)


class Predictions(ProjectApi):
    @documented("upload_predictions", NewPredictions)
    def post(self, request: Request, slug: str) -> Response:
        """Store your own model's guesses, which the pre-annotation method `uploaded` offers."""
        body = validated(NewPredictions, request.data)
        vocabulary = vocabulary_at(self.project.revision)
        given = {
            each["image"]: predictions.by_tag_id(each["tags"], vocabulary)
            for each in body["predictions"]
        }
        known = self.project.images.filter(pk__in=given).values_list("pk", flat=True)
        strangers = sorted(given.keys() - set(known))
        require(not strangers, f"These are not images of the project: {strangers[:10]}.")
        predictions.store_predictions(given, body["model"])
        return Response(status=204)


class TagPicture(ProjectApi):
    parser_classes = (MultiPartParser,)

    @documented("tag_picture", SentPicture, {200: JobState, 202: JobState})
    def post(self, request: Request, slug: str) -> Response:
        """The job's result is the model's guesses for the picture, which is not kept."""
        body = validated(SentPicture, request.data)
        require(body["file"].size <= MAX_FILE_BYTES, "The picture is larger than 250 MB.")
        content = body["file"].read()
        return _awaited(predictions.start_tagging_picture(self.project, content, body["n"]))


class SearchImages(ProjectApi):
    @documented("search_images", Search, {200: JobState, 202: JobState})
    def post(self, request: Request, slug: str) -> Response:
        """The job's result is the ids of the best matches."""
        body = validated(Search, request.data)
        require(len(body) == 1, "Give either a phrase, or an image that the others are like.")
        return _awaited(enqueue(search, self.project.pk, **body))


urlpatterns = [
    path("projects/<slug:slug>/train/", Train.as_view()),
    path("projects/<slug:slug>/similar/", Similar.as_view()),
    path("projects/<slug:slug>/lwtp/", Lwtp.as_view()),
    path("projects/<slug:slug>/predictions/", Predictions.as_view()),
    path("projects/<slug:slug>/tag-picture/", TagPicture.as_view()),
    path("projects/<slug:slug>/search/", SearchImages.as_view()),
]
