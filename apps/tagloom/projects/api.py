from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.projects import policy, services
from tagloom.projects.models import Project, Role
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.users.authentication import signed_in
from tagloom.users.models import User


class ProjectSerializer(KnownFieldsOnly, serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = (
            "slug",
            "name",
            "guidelines",
            "suggestion_method",
            "preannotation_method",
            "feature_set",
            "open_vocabulary",
            "rbm_threshold",
        )
        read_only_fields = ("slug",)


class NewMember(serializers.Serializer[Any]):
    username = serializers.SlugRelatedField(
        slug_field="username",
        queryset=User.objects.all(),
        error_messages={"does_not_exist": "There is no account called “{value}”."},
    )
    role = serializers.ChoiceField(Role.choices)


@api_view(["GET"])
def list_projects(request: Request) -> Response:
    projects = policy.reachable(signed_in(request), Project.objects.all())
    return Response({"results": ProjectSerializer(projects, many=True).data})


@api_view(["GET", "PATCH"])
def show_or_change_project(request: Request, slug: str) -> Response:
    changing = request.method == "PATCH"
    needed = Role.MANAGER if changing else Role.ANNOTATOR
    project, _ = policy.fetch_project(signed_in(request), slug, needed)
    if changing:
        changes = ProjectSerializer(project, request.data, partial=True)
        changes.is_valid(raise_exception=True)
        services.change_project(project, **changes.validated_data)
    return Response(ProjectSerializer(project).data)


@api_view(["POST"])
def add_member(request: Request, slug: str) -> Response:
    project, _ = policy.fetch_project(signed_in(request), slug, Role.MANAGER)
    body = validated(NewMember, request.data)
    member = services.set_role(project, body["username"], Role(body["role"]))
    reply = {"project": slug, "username": member.user.username, "role": member.role}
    return Response(reply, status=201)


@api_view(["GET"])
def list_tags(request: Request, slug: str) -> Response:
    project, _ = policy.fetch_project(signed_in(request), slug)
    vocabulary = vocabulary_at(project.revision)
    tags = zip(vocabulary.names, vocabulary.descriptions, vocabulary.aliases, strict=True)
    fields = "name", "description", "aliases"
    return Response({"results": [dict(zip(fields, tag, strict=True)) for tag in tags]})


urlpatterns = [
    path("projects/", list_projects),
    path("projects/<slug:slug>/", show_or_change_project),
    path("projects/<slug:slug>/members/", add_member),
    path("projects/<slug:slug>/tags/", list_tags),
]
