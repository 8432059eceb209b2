from dataclasses import asdict

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from tagloom.annotations.models import Standing
from tagloom.core.schema import Shape, documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.quality import audits
from tagloom.quality.models import Agreement
from tagloom.quality.people import Person, everyone, people
from tagloom.quality.standing import set_standing
from tagloom.users.models import User


class PersonReport(DataclassSerializer[Person]):
    class Meta:
        dataclass = Person


class NewStanding(KnownFieldsOnly):
    username = serializers.CharField()
    standing = serializers.ChoiceField(Standing.choices)
    reason = serializers.CharField(max_length=200, default="", allow_blank=True)


class Alpha(Shape):
    images = serializers.IntegerField(help_text="That several people have submitted.")
    overall = serializers.FloatField(allow_null=True)
    tags = serializers.DictField(child=serializers.FloatField())


class NewAudit(KnownFieldsOnly):
    size = serializers.IntegerField(min_value=1, max_value=audits.MAX_SAMPLE)


class AuditFindings(DataclassSerializer[audits.Findings]):
    class Meta:
        dataclass = audits.Findings


class People(ProjectApi):
    @documented("list_people", reply=PersonReport(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Work, active time and skill of the members, and of all who have left work behind."""
        page = self.paginate_queryset(User.objects.filter(pk__in=everyone(self.project))) or []
        found = people(self.project, [user.pk for user in page])
        return self.get_paginated_response([asdict(person) for person in found.values()])


class Standings(ProjectApi):
    @documented("set_standing", NewStanding)
    def post(self, request: Request, slug: str) -> Response:
        """Pause someone, exclude their votes, or make them active again."""
        body = validated(NewStanding, request.data)
        user = get_object_or_404(User, username=body["username"], pk__in=everyone(self.project))
        set_standing(self.project.pk, user, Standing(body["standing"]), self.user, body["reason"])
        return Response(status=204)


class Agreements(ProjectApi):
    @documented("show_agreement", reply=Alpha)
    def get(self, request: Request, slug: str) -> Response:
        """Krippendorff's alpha, overall and for each tag."""
        found = Agreement.objects.filter(pk=self.project.pk).first() or Agreement(images=0)
        names = current_vocabulary(self.project.pk).names_by_id
        tags = {names[int(tag_id)]: alpha for tag_id, alpha in (found.of_tags or {}).items()}
        return Response({"images": found.images, "overall": found.overall, "tags": tags})


class Audits(ProjectApi):
    @documented("list_audits", reply=AuditFindings(many=True))
    def get(self, request: Request, slug: str) -> Response:
        page = self.paginate_queryset(self.project.audits.all()) or []
        return self.get_paginated_response([asdict(audits.findings(each)) for each in page])

    @documented("start_audit", NewAudit, AuditFindings, status=201)
    def post(self, request: Request, slug: str) -> Response:
        audit = audits.start_audit(
            self.project, validated(NewAudit, request.data)["size"], self.user
        )
        return Response(asdict(audits.findings(audit)), status=201)


class StopAudit(ProjectApi):
    @documented("stop_audit")
    def post(self, request: Request, slug: str, audit_id: int) -> Response:
        audits.stop_audit(get_object_or_404(self.project.audits, pk=audit_id), self.user)
        return Response(status=204)


urlpatterns = [
    path("projects/<slug:slug>/people/", People.as_view()),
    path("projects/<slug:slug>/standings/", Standings.as_view()),
    path("projects/<slug:slug>/agreement/", Agreements.as_view()),
    path("projects/<slug:slug>/audits/", Audits.as_view()),
    path("projects/<slug:slug>/audits/<int:audit_id>/stop/", StopAudit.as_view()),
]
