from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.decisions import decide
from tagloom.annotations.flags import resolve_flag
from tagloom.annotations.models import MAX_COMMENT_LENGTH
from tagloom.annotations.serializers import Answers, TagNames, tag_values
from tagloom.core.schema import Shape, documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.galleries.access import ImageApi
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Role
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.quality import feedback, review
from tagloom.workspace.reviewing import review_page


class Comment(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_COMMENT_LENGTH, allow_blank=True, default="", **options)


class QueueQuery(Shape):
    queue = serializers.ChoiceField(review.Queue.choices, default=review.Queue.DISPUTED.value)
    start = serializers.IntegerField(default=0, min_value=0, max_value=10**6)


class ReviewCase(Shape):
    image = serializers.IntegerField(source="image.pk")
    tag = serializers.CharField(allow_null=True)
    present = serializers.BooleanField(allow_null=True, help_text="As the results stand.")
    probability = serializers.FloatField(allow_null=True, help_text="That the tag is there.")
    votes = serializers.ListField(child=serializers.DictField(child=serializers.CharField()))
    flag = serializers.IntegerField(allow_null=True)
    comment = serializers.CharField()
    tags = TagNames()


class ReviewCases(Shape):
    results = ReviewCase(many=True, source="cases")
    waiting = serializers.DictField(child=serializers.IntegerField())
    searching = serializers.BooleanField()


class Verdict(Answers):
    comment = Comment(help_text="For those who tagged the image.")


class Reply(KnownFieldsOnly):
    reply = Comment()


class Correction(Shape):
    image = serializers.IntegerField(source="image_id")
    tag = serializers.CharField()
    value = serializers.BooleanField()
    comment = serializers.CharField()


class FlagReply(Shape):
    image = serializers.IntegerField(source="image_id")
    comment, reply = serializers.CharField(), serializers.CharField()


class OwnFeedback(Shape):
    corrections = Correction(many=True)
    flags = FlagReply(many=True)


class Review(ProjectApi):
    readers = Role.REVIEWER

    @documented("list_review_cases", reply=ReviewCases, query=QueueQuery)
    def get(self, request: Request, slug: str) -> Response:
        """Twenty at a time. A case leaves its queue once it is decided."""
        page = review_page(self.project, **validated(QueueQuery, request.query_params))
        return Response(ReviewCases(page).data)


class Decide(ImageApi):
    needed = Role.REVIEWER

    @documented("decide", Verdict)
    def post(self, request: Request, image_id: int) -> Response:
        """Settle some of an image's tags, whatever the votes say."""
        body, project = validated(Verdict, request.data), self.image.project
        vocabulary = vocabulary_at(project.revision)
        values = tag_values(vocabulary, body["positive"], body["negative"])
        vocabulary.check_groups(values, complete=False)
        decide(project.pk, [image_id], values, self.user, body["comment"])
        return Response(status=204)


class Resolve(ProjectApi):
    writers = Role.REVIEWER

    @documented("resolve_flag", Reply)
    def post(self, request: Request, slug: str, flag_id: int) -> Response:
        resolve_flag(self.project.pk, flag_id, validated(Reply, request.data)["reply"])
        return Response(status=204)


class Feedback(ProjectApi):
    readers = Role.ANNOTATOR

    @documented("show_feedback", reply=OwnFeedback)
    def get(self, request: Request, slug: str) -> Response:
        """What reviewers have lately said about your work."""
        found = {
            "corrections": feedback.corrections(self.project.revision, self.user),
            "flags": feedback.replies(self.project.pk, self.user),
        }
        return Response(OwnFeedback(found).data)


urlpatterns = [
    path("projects/<slug:slug>/review/", Review.as_view()),
    path("projects/<slug:slug>/flags/<int:flag_id>/resolve/", Resolve.as_view()),
    path("projects/<slug:slug>/feedback/", Feedback.as_view()),
    path("images/<int:image_id>/decide/", Decide.as_view()),
]
