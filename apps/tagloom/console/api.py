from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.results import progress_of
from tagloom.console.summary import summary_of
from tagloom.core.schema import Shape, documented
from tagloom.projects.apiview import ProjectApi


class DashboardFigures(Shape):
    total, finished = serializers.IntegerField(), serializers.IntegerField()
    made_at = serializers.DateTimeField(allow_null=True, help_text="When `figures` was added up.")
    figures = serializers.DictField(help_text="For display. Its parts may change with any release.")


class Dashboard(ProjectApi):
    @documented("show_dashboard", reply=DashboardFigures)
    def get(self, request: Request, slug: str) -> Response:
        summary = summary_of(self.project)
        added = {
            "made_at": summary and summary.made_at,
            "figures": summary.figures if summary else {},
        }
        return Response(progress_of(self.project.pk) | added)


urlpatterns = [path("projects/<slug:slug>/dashboard/", Dashboard.as_view())]
