from typing import Any

from django.core.exceptions import PermissionDenied
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.schema import documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.projects import policy, services
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import LogEntry, Project, Role
from tagloom.users.apiview import Api

# What an annotator is not told, since it would help them to spot the checks.
FOR_MANAGERS = ("gold_share", "pause_suspects")


class ProjectSettings(KnownFieldsOnly, serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = (
            *("slug", "name", "guidelines", "status", "submission_cap", "work_order"),
            *("open_vocabulary", "overlap", "adaptive", "certainty", "consensus"),
            *("practice_images", "pass_mark", *FOR_MANAGERS),
            *("suggestion_method", "preannotation_method", "feature_set", "rbm_threshold"),
        )
        extra_kwargs = {"slug": {"required": False}}


def _shown(project: Project, role: str) -> dict[str, object]:
    hidden = () if role == Role.MANAGER else FOR_MANAGERS
    return {key: value for key, value in ProjectSettings(project).data.items() if key not in hidden}


class LogLine(serializers.ModelSerializer[LogEntry]):
    user = serializers.CharField(allow_null=True)
    about = serializers.CharField(allow_null=True)

    class Meta:
        model = LogEntry
        fields = ("id", "created_at", "user", "text", "about")


class Projects(Api):
    def admit(self, writing: bool) -> None:
        if writing and not policy.may_create_projects(self.user):
            raise PermissionDenied("Only administrators and managers create projects.")

    @documented("list_projects", reply=ProjectSettings(many=True))
    def get(self, request: Request) -> Response:
        reachable = policy.reachable(self.user, Project.objects.all())
        page: list[Any] = list(self.paginate_queryset(reachable) or [])
        return self.get_paginated_response([_shown(each, each.own_role) for each in page])

    @documented("create_project", ProjectSettings, ProjectSettings, status=201)
    def post(self, request: Request) -> Response:
        project = Project(**validated(ProjectSettings, request.data))
        return Response(ProjectSettings(services.create_project(project, self.user)).data, 201)


class OneProject(ProjectApi):
    readers = Role.ANNOTATOR

    @documented("show_project", reply=ProjectSettings)
    def get(self, request: Request, slug: str) -> Response:
        return Response(_shown(self.project, self.role))

    @documented("change_project", ProjectSettings, ProjectSettings)
    def patch(self, request: Request, slug: str) -> Response:
        changes = validated(ProjectSettings, request.data, instance=self.project, partial=True)
        if changes.get("slug", slug) != slug:
            raise serializers.ValidationError({"slug": "A project keeps its slug."})
        services.change_project(self.project, self.user, **changes)
        return Response(ProjectSettings(self.project).data)

    @documented("delete_project")
    def delete(self, request: Request, slug: str) -> Response:
        """Put the project in the bin."""
        services.delete_project(self.project, self.user)
        return Response(status=204)


class Log(ProjectApi):
    @documented("list_log", reply=LogLine(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.log.select_related("user", "about"), LogLine)
