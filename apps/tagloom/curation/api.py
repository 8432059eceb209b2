from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.filters import ImageFilter
from tagloom.core.schema import Shape, documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.curation import bin as trash
from tagloom.curation import changes
from tagloom.curation.anonymity import remove_person
from tagloom.curation.duplicates import find_duplicates
from tagloom.curation.models import Action, Change
from tagloom.jobs.api import JobState, job_response
from tagloom.jobs.services import enqueue
from tagloom.projects import policy
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Role
from tagloom.quality.people import everyone
from tagloom.users.models import User


class PlannedChange(KnownFieldsOnly):
    action = serializers.ChoiceField(Action.choices)
    filter = ImageFilter(required=False, help_text="For an action on images.")
    tag = serializers.CharField(default="")
    into = serializers.CharField(default="", help_text="For a merge.")


class Reach(Shape):
    images = serializers.IntegerField()
    conflicts = serializers.IntegerField()


class MadeChange(serializers.ModelSerializer[Change]):
    summary = serializers.CharField(source="__str__")

    class Meta:
        model = Change
        fields = ("id", "action", "summary", "images", "job", "created_at", "undone_at")


class Removal(KnownFieldsOnly):
    username = serializers.CharField()
    anonymise = serializers.BooleanField(default=False)


class ChangeApi(ProjectApi):
    def planned(self, request: Request) -> Change:
        body = validated(PlannedChange, request.data)
        names = {"tag": body["tag"], "into": body["into"], "chosen": body.get("filter")}
        return changes.plan(self.project, self.user, body["action"], **names)


class Changes(ChangeApi):
    @documented("list_changes", reply=MadeChange(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.changes.select_related("tag", "into"), MadeChange)

    @documented("make_change", PlannedChange, MadeChange, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """Change many images, or merge or retire a tag. A large change goes on as a job."""
        return Response(MadeChange(changes.make(self.planned(request))).data, status=202)


class Preview(ChangeApi):
    @documented("preview_change", PlannedChange, Reach)
    def post(self, request: Request, slug: str) -> Response:
        return Response(changes.reach(self.planned(request)))


class Undo(ProjectApi):
    @documented("undo_change", reply=MadeChange, status=202)
    def post(self, request: Request, slug: str, change_id: int) -> Response:
        change = changes.undo(get_object_or_404(self.project.changes, pk=change_id), self.user)
        return Response(MadeChange(change).data, status=202)


class Duplicates(ProjectApi):
    @documented("find_duplicates", reply=JobState, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """The job's result is groups of image ids."""
        return job_response(enqueue(find_duplicates, self.project.pk))


class RemovePerson(ProjectApi):
    @documented("remove_person", Removal)
    def post(self, request: Request, slug: str) -> Response:
        """End someone's membership. Their work stays, anonymised if you ask for that."""
        body = validated(Removal, request.data)
        user = get_object_or_404(User, username=body["username"], pk__in=everyone(self.project))
        remove_person(self.project, user, self.user, anonymise=body["anonymise"])
        return Response(status=204)


class PurgeImages(ProjectApi):
    @documented("purge_images", reply=JobState, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """End the deleted images and their answers for good."""
        return job_response(trash.start_purging_images(self.project, self.user))


class DeletedProjectApi(ProjectApi):
    def admit(self, writing: bool) -> None:
        self.project, _ = policy.fetch_deleted_project(self.user, self.kwargs["slug"], Role.MANAGER)


class RestoreProject(DeletedProjectApi):
    @documented("restore_project")
    def post(self, request: Request, slug: str) -> Response:
        trash.restore_project(self.project, self.user)
        return Response(status=204)


class PurgeProject(DeletedProjectApi):
    @documented("purge_project")
    def post(self, request: Request, slug: str) -> Response:
        """End a deleted project for good."""
        trash.start_purging_project(self.project)
        return Response(status=204)


urlpatterns = [
    path("projects/<slug:slug>/changes/", Changes.as_view()),
    path("projects/<slug:slug>/changes/preview/", Preview.as_view()),
    path("projects/<slug:slug>/changes/<int:change_id>/undo/", Undo.as_view()),
    path("projects/<slug:slug>/duplicates/", Duplicates.as_view()),
    path("projects/<slug:slug>/removals/", RemovePerson.as_view()),
    path("projects/<slug:slug>/purge-images/", PurgeImages.as_view()),
    path("deleted-projects/<slug:slug>/restore/", RestoreProject.as_view()),
    path("deleted-projects/<slug:slug>/purge/", PurgeProject.as_view()),
]
