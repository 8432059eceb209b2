from typing import Any
from uuid import uuid4

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.models import Source
from tagloom.annotations.serializers import ActiveTime
from tagloom.core.schema import Shape, documented
from tagloom.core.validation import Id, KnownFieldsOnly, validated
from tagloom.dispatch import sweeps
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Role
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.suggestions.sweeps import Order

MAX_IMAGES = 200


class SweepQuestion(KnownFieldsOnly):
    tag = serializers.CharField()
    order = serializers.ChoiceField([order.value for order in Order], default=Order.LIKELY.value)


class Candidate(Shape):
    image = serializers.IntegerField()
    probability = serializers.FloatField(allow_null=True)


class Candidates(Shape):
    results = Candidate(many=True)


class SweepAnswers(KnownFieldsOnly):
    tag = serializers.CharField()
    yes = serializers.ListField(child=Id(), default=list, max_length=MAX_IMAGES)
    no = serializers.ListField(child=Id(), default=list, max_length=MAX_IMAGES)
    active_ms = ActiveTime()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if set(attrs["yes"]) & set(attrs["no"]):
            raise serializers.ValidationError("An image cannot be both yes and no.")
        values = dict.fromkeys(attrs["yes"], True) | dict.fromkeys(attrs["no"], False)
        return attrs | {"values": values}


class Surplus(Shape):
    surplus = serializers.IntegerField(help_text="How many of the answers do not count.")


class Claim(ProjectApi):
    writers = Role.ANNOTATOR

    @documented("claim_sweep_page", SweepQuestion, Candidates)
    def post(self, request: Request, slug: str) -> Response:
        """Claim a page of images that have no answer for the tag."""
        body = validated(SweepQuestion, request.data)
        tag_id = vocabulary_at(self.project.revision).id_in_use(body["tag"])
        page = sweeps.claim_page(self.project, self.user, self.role, tag_id, Order(body["order"]))
        return Response({"results": [{"image": each, "probability": page[each]} for each in page]})


class Confirm(ProjectApi):
    writers = Role.ANNOTATOR

    @documented("confirm_sweep_page", SweepAnswers, Surplus)
    def post(self, request: Request, slug: str) -> Response:
        """Answer one tag on many images, which stay open."""
        body = validated(SweepAnswers, request.data)
        surplus = sweeps.confirm(
            self.project.pk,
            self.user,
            self.role,
            vocabulary_at(self.project.revision).id_in_use(body["tag"]),
            body["values"],
            source=Source.SWEPT,
            message_id=uuid4(),
            active_ms=body["active_ms"],
        )
        return Response({"surplus": surplus.answers})
