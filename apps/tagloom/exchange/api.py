from decimal import Decimal
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.annotations.serializers import TagNames
from tagloom.core.schema import Shape, documented
from tagloom.core.validation import KnownFieldsOnly, require, validated
from tagloom.exchange import exports, uploads
from tagloom.exchange.archives import read_archive
from tagloom.exchange.exporting import ExportOptions
from tagloom.exchange.models import Export, Import, Part
from tagloom.jobs.api import JobState
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.api.projects import ProjectSettings
from tagloom.projects.apiview import ProjectApi
from tagloom.users.apiview import Api


def _files(meaning: str) -> serializers.ListField:
    child = serializers.FileField(allow_empty_file=True)
    return serializers.ListField(child=child, default=list, help_text=meaning)


class SentFiles(Shape):
    files = _files("Pictures, videos, archives and sidecars.")
    paths = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False, max_length=2000),
        default=list,
        help_text="One for each of `files`, in the project. Without them, their names are used.",
    )
    labels = _files("In any format that Tagloom reads.")
    tags = _files("A vocabulary.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require(len(attrs["paths"]) in (0, len(attrs["files"])), "Give one path for each file.")
        return attrs


class NewImport(SentFiles):
    s3_prefix = serializers.CharField(default="", allow_blank=True, max_length=1000)
    preview = serializers.BooleanField(default=False)
    partial = serializers.BooleanField(default=False, help_text="Leave labelled images open.")  # type: ignore[assignment]
    ignore_keywords = serializers.BooleanField(default=False, help_text="Those inside pictures.")
    starter_tags = serializers.BooleanField(default=False)
    every_seconds = serializers.DecimalField(
        8,
        2,
        min_value=Decimal("0.01"),
        default=None,
        allow_null=True,
        help_text="In place of a frame a shot.",
    )
    more = serializers.BooleanField(default=False, help_text="Wait for more files, and for start/.")


class ImportReport(Shape):
    added, known, videos = (serializers.IntegerField() for _ in range(3))
    labelled, started, predicted, new_tags = (serializers.IntegerField() for _ in range(4))
    summary = serializers.CharField()
    some_new_tags, problems = TagNames(), TagNames()
    errors = TagNames(help_text="Why no labels were imported.")  # type: ignore[assignment]


class ImportState(serializers.ModelSerializer[Import]):
    job = JobState(allow_null=True)
    preview = serializers.BooleanField(source="options.preview")
    report = ImportReport(allow_null=True)

    class Meta:
        model = Import
        fields = ("id", "preview", "job", "report")


class NewExport(ExportOptions):
    name = serializers.SlugField(max_length=100, default="", help_text="Keep it as a version.")


class ExportState(serializers.ModelSerializer[Export]):
    job = JobState(allow_null=True)

    class Meta:
        model = Export
        fields = ("id", "name", "options", "download_name", "size", "sha256", "job", "created_at")


class SentArchive(Shape):
    file = serializers.FileField()
    slug = serializers.SlugField(max_length=50, default="", allow_blank=True)
    same_people = serializers.BooleanField(default=False)


class StartImport(KnownFieldsOnly):
    for_real = serializers.BooleanField(default=False, help_text="After a preview.")


def _receive(batch: Import, body: dict[str, Any]) -> None:
    files = body.pop("files")
    paths = body.pop("paths") or [file.name for file in files]
    uploads.receive(batch, Part.FILES, list(zip(paths, files, strict=True)))
    for part in (Part.LABELS, Part.TAGS):
        if sent := body.pop(part):
            uploads.receive(batch, part, [(file.name, file) for file in sent])


class Imports(ProjectApi):
    parser_classes = (MultiPartParser,)

    @documented("list_imports", reply=ImportState(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.imports.select_related("job"), ImportState)

    @documented("start_import", NewImport, ImportState, status=202)
    def post(self, request: Request, slug: str) -> Response:
        body = validated(NewImport, request.data)
        batch = uploads.open_import(
            self.project,
            self.user,
            body["s3_prefix"],
            keywords=not body["ignore_keywords"],
            every_seconds=body["every_seconds"] and float(body["every_seconds"]),
            **{name: body[name] for name in ("preview", "partial", "starter_tags")},
        )
        _receive(batch, body)
        batch = batch if body["more"] else uploads.start_import(batch, self.user)
        return Response(ImportState(batch).data, status=202)


class ImportApi(ProjectApi):
    def batch(self) -> Import:
        return get_object_or_404(self.project.imports, pk=self.kwargs["import_id"])


class OneImport(ImportApi):
    @documented("show_import", reply=ImportState)
    def get(self, request: Request, slug: str, import_id: int) -> Response:
        return Response(ImportState(self.batch()).data)


class ImportFiles(ImportApi):
    parser_classes = (MultiPartParser,)

    @documented("add_to_import", SentFiles)
    def post(self, request: Request, slug: str, import_id: int) -> Response:
        _receive(self.batch(), validated(SentFiles, request.data))
        return Response(status=204)


class ImportStart(ImportApi):
    @documented("resume_import", StartImport, ImportState, status=202)
    def post(self, request: Request, slug: str, import_id: int) -> Response:
        batch = uploads.start_import(
            self.batch(), self.user, **validated(StartImport, request.data)
        )
        return Response(ImportState(batch).data, status=202)


class Exports(ProjectApi):
    @documented("list_exports", reply=ExportState(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.exports.select_related("job"), ExportState)

    @documented("start_export", NewExport, ExportState, status=202)
    def post(self, request: Request, slug: str) -> Response:
        """The file can be downloaded once it has a `sha256`."""
        options = validated(NewExport, request.data)
        name = options.pop("name")
        export = exports.start_export(self.project, self.user, options, name)
        return Response(ExportState(export).data, status=202)


class ExportApi(ProjectApi):
    def export(self) -> Export:
        return get_object_or_404(self.project.exports, pk=self.kwargs["export_id"])


class OneExport(ExportApi):
    @documented("show_export", reply=ExportState)
    def get(self, request: Request, slug: str, export_id: int) -> Response:
        return Response(ExportState(self.export()).data)

    @documented("delete_export")
    def delete(self, request: Request, slug: str, export_id: int) -> Response:
        exports.delete_export(self.export(), self.user)
        return Response(status=204)


class ExportFile(ExportApi):
    @documented("download_export", reply={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, export_id: int) -> FileResponse:
        return exports.download(self.export())


class Archives(Api):
    parser_classes = (MultiPartParser,)

    def admit(self, writing: bool) -> None:
        if not self.user.is_superuser or self.user.is_narrowed:
            raise PermissionDenied("Only administrators make projects from archives.")

    @documented("unpack_archive", SentArchive, ProjectSettings, status=201)
    def post(self, request: Request) -> Response:
        body = validated(SentArchive, request.data)
        project = read_archive(
            body["file"], body["slug"], Unwatched(), same_people=body["same_people"]
        )
        return Response(ProjectSettings(project).data, status=201)


urlpatterns = [
    path("projects/<slug:slug>/imports/", Imports.as_view(), name="api-imports"),
    path("projects/<slug:slug>/imports/<int:import_id>/", OneImport.as_view()),
    path("projects/<slug:slug>/imports/<int:import_id>/files/", ImportFiles.as_view()),
    path("projects/<slug:slug>/imports/<int:import_id>/start/", ImportStart.as_view()),
    path("projects/<slug:slug>/exports/", Exports.as_view()),
    path("projects/<slug:slug>/exports/<int:export_id>/", OneExport.as_view()),
    path(
        "projects/<slug:slug>/exports/<int:export_id>/file/",
        ExportFile.as_view(),
        name="api-export-file",
    ),
    path("archives/", Archives.as_view(), name="api-archives"),
]
