from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.drafts import current_answers
from tagloom.annotations.flags import raise_flag
from tagloom.annotations.models import MAX_COMMENT_LENGTH, Purpose
from tagloom.annotations.results import names_with
from tagloom.annotations.serializers import ActiveTime, Answers, ShownTags, TagNames, tag_values
from tagloom.annotations.submissions import Work
from tagloom.core.errors import explain
from tagloom.core.schema import Shape, documented
from tagloom.core.validation import Id, KnownFieldsOnly, require, validated
from tagloom.dispatch import leases
from tagloom.dispatch.api.images import ImageRow, image_rows
from tagloom.dispatch.new_tags import with_own_tags
from tagloom.dispatch.offers import Offer
from tagloom.dispatch.submitting import submit
from tagloom.galleries.access import ImageApi, fetch_image_details
from tagloom.projects import policy
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import PreannotationMethod, Project, Role, SuggestionMethod
from tagloom.projects.vocabulary import MAX_TAGS, vocabulary_at
from tagloom.quality.practice import lesson_for
from tagloom.users.models import User

MAX_SUBMISSIONS = 50


class NextImage(Shape):
    image = ImageRow()


class Known(Answers):
    n = serializers.IntegerField(default=15, min_value=1, max_value=MAX_TAGS)
    method = serializers.ChoiceField(SuggestionMethod.choices, required=False, allow_null=True)


class Suggestion(Shape):
    tag = serializers.CharField()
    score = serializers.FloatField()
    source = serializers.CharField()  # type: ignore[assignment]
    reason = serializers.CharField()


class Suggestions(Shape):
    suggestions = Suggestion(many=True)


class GuessQuery(Shape):
    n = serializers.IntegerField(default=15, min_value=1, max_value=MAX_TAGS)
    method = serializers.ChoiceField(PreannotationMethod.choices, required=False)


class Guess(Shape):
    tag = serializers.CharField()
    probability = serializers.FloatField()
    score = serializers.FloatField(help_text="It gives the order, and favours rare tags.")


class Guesses(Shape):
    results = Guess(many=True)


class HandedIn(Answers):
    positive = TagNames(error_messages={"required": "Required; send [] for no tags."})
    shown = ShownTags(default=dict)
    active_ms = ActiveTime()


class HandedInForImage(HandedIn):
    image = Id()


class ManyHandedIn(KnownFieldsOnly):
    submissions = serializers.ListField(child=HandedInForImage(), max_length=MAX_SUBMISSIONS)


class Lesson(Shape):
    right, missed, wrong = TagNames(), TagNames(), TagNames()


class Submitted(Shape):
    id = serializers.IntegerField()
    image = serializers.IntegerField()
    positive, negative = TagNames(), TagNames()
    surplus = serializers.BooleanField(help_text="It is kept, but outside the results.")
    lesson = Lesson(allow_null=True, help_text="Feedback on a practice image.")


class ManySubmitted(Shape):
    results = Submitted(many=True)


class Remark(KnownFieldsOnly):
    comment = serializers.CharField(max_length=MAX_COMMENT_LENGTH)


@transaction.atomic
def _hand_in(project: Project, user: User, role: Role, image_id: int, body: Any) -> dict[str, Any]:
    names = body["positive"] + body["negative"] if policy.may_create_tags(project, role) else []
    vocabulary = with_own_tags(project, user, role, names)
    answers = tag_values(vocabulary, body["positive"], body["negative"])
    shown = {vocabulary.id_of(name): source for name, source in body["shown"].items()}
    work = Work(image_id, answers, shown, body["active_ms"], body["odds"])
    submission = submit(project.pk, user, role, work)
    return {
        "id": submission.pk,
        "image": image_id,
        "positive": names_with(True, answers, vocabulary),
        "negative": names_with(False, answers, vocabulary),
        "surplus": submission.surplus,
        "lesson": lesson_for(submission) if submission.purpose == Purpose.PRACTICE else None,
    }


class Next(ProjectApi):
    writers = Role.ANNOTATOR

    @documented("next_image", reply={200: NextImage, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Lease an image for ten minutes. Asking again gives the same one; 204 if none is left."""
        image_id = leases.lease_next(self.project.pk, self.user, self.role)
        if image_id is None:
            return Response(status=204)
        image, _ = fetch_image_details(self.user, image_id)
        return Response({"image": image_rows(self.user, Role.ANNOTATOR, [image])[0]})


class Suggest(ImageApi):
    @documented("suggest", Known, Suggestions)
    def post(self, request: Request, image_id: int) -> Response:
        """The tags to ask about next, given the answers so far. It stores nothing."""
        body, project = validated(Known, request.data), self.image.project
        vocabulary, names = vocabulary_at(project.revision), [body["positive"], body["negative"]]
        if policy.may_create_tags(project, self.role):
            # A tag that the caller is about to create says nothing yet.
            names = [[name for name in each if name in vocabulary] for each in names]
        offer, answers = Offer(self.image, self.user), tag_values(vocabulary, *names)
        found = offer.suggestions(answers, body["n"], body.get("method"))
        return Response({"suggestions": [each._asdict() for each in found]})


class Preannotations(ImageApi):
    @documented("list_preannotations", reply=Guesses, query=GuessQuery)
    def get(self, request: Request, image_id: int) -> Response:
        """A machine's guesses, without the tags that you have refused."""
        query = validated(GuessQuery, request.query_params)
        own = current_answers(image_id, self.user, vocabulary_at(self.image.project.revision).rules)
        found = Offer(self.image, self.user).guesses(own, query["n"], query.get("method"))
        return Response({"results": [each._asdict() for each in found]})


class Submit(ImageApi):
    @documented("submit", HandedIn, Submitted)
    def post(self, request: Request, image_id: int) -> Response:
        """Finish an image, in place of your earlier submission. It needs no lease."""
        body = validated(HandedIn, request.data)
        body["odds"] = Offer(self.image, self.user).odds(body["shown"])
        return Response(_hand_in(self.image.project, self.user, self.role, image_id, body))


class SubmitMany(ProjectApi):
    writers = Role.ANNOTATOR

    @documented("submit_many", ManyHandedIn, ManySubmitted)
    def post(self, request: Request, slug: str) -> Response:
        """All of them are stored, or none."""
        bodies, results = validated(ManyHandedIn, request.data)["submissions"], []
        images = self.project.images.in_bulk([body["image"] for body in bodies])
        for body in bodies:
            if image := images.get(body["image"]):
                body["odds"] = Offer(image, self.user).odds(body["shown"])
        with transaction.atomic():
            for body in bodies:
                image_id = body["image"]
                try:
                    require(image_id in images, "It is not in the project.")
                    results.append(_hand_in(self.project, self.user, self.role, image_id, body))
                except ValidationError as error:
                    raise ValidationError(f"Image {image_id}: {explain(error)}") from error
        return Response({"results": results})


class Skip(ImageApi):
    @documented("skip")
    def post(self, request: Request, image_id: int) -> Response:
        """The image is not given to you again."""
        leases.skip(self.image, self.user)
        return Response(status=204)


class Flag(ImageApi):
    @documented("flag", Remark)
    def post(self, request: Request, image_id: int) -> Response:
        raise_flag(self.image, self.user, validated(Remark, request.data)["comment"], uuid4())
        return Response(status=204)
