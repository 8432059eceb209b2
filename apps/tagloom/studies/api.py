from dataclasses import asdict

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from tagloom.core.schema import documented
from tagloom.core.validation import KnownFieldsOnly, require, validated
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Role
from tagloom.studies import services
from tagloom.studies.models import METHODS, QUESTIONS, Study
from tagloom.studies.report import Report, report


class StudyPlan(KnownFieldsOnly, serializers.ModelSerializer[Study]):
    methods = serializers.ListField(child=serializers.ChoiceField(list(METHODS)), max_length=20)
    minutes = serializers.IntegerField(min_value=1, max_value=600)

    class Meta:
        model = Study
        fields = ("id", "name", "methods", "minutes", "closed_at")
        read_only_fields = ("closed_at",)


class StudyReport(DataclassSerializer[Report]):
    class Meta:
        dataclass = Report


Ratings = type(
    "Ratings",
    (KnownFieldsOnly,),
    {
        topic: serializers.IntegerField(min_value=1, max_value=5, help_text=statement)
        for topic, statement in QUESTIONS.items()
    },
)


class Studies(ProjectApi):
    @documented("list_studies", reply=StudyPlan(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.studies.all(), StudyPlan)

    @documented("start_study", StudyPlan, StudyPlan, status=201)
    def post(self, request: Request, slug: str) -> Response:
        study = services.start_study(self.project, self.user, **validated(StudyPlan, request.data))
        return Response(StudyPlan(study).data, status=201)


class OneStudy(ProjectApi):
    @documented("show_study_report", reply=StudyReport)
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        return Response(asdict(report(get_object_or_404(self.project.studies, pk=study_id))))


class CloseStudy(ProjectApi):
    @documented("close_study")
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        services.close_study(get_object_or_404(self.project.studies, pk=study_id), self.user)
        return Response(status=204)


class Rate(ProjectApi):
    writers = Role.ANNOTATOR

    @documented("rate_method", Ratings)
    def post(self, request: Request, slug: str) -> Response:
        """Answer the questions that end your turn with one of a study's methods."""
        block = services.current_block(self.project.revision, self.user)
        require(block and services.is_over(block), "There is nothing for you to rate just now.")
        assert block
        services.end_block(block, validated(Ratings, request.data))
        return Response(status=204)


urlpatterns = [
    path("projects/<slug:slug>/studies/", Studies.as_view()),
    path("projects/<slug:slug>/studies/<int:study_id>/", OneStudy.as_view()),
    path("projects/<slug:slug>/studies/<int:study_id>/close/", CloseStudy.as_view()),
    path("projects/<slug:slug>/ratings/", Rate.as_view()),
]
