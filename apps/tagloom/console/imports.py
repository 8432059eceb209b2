"""Import from the browser. The page sends pictures in batches, and then tags and labels."""

from contextlib import nullcontext
from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from tagloom.console.pages import for_manager, page
from tagloom.core.errors import explain
from tagloom.exchange.importing import Report, finish_import
from tagloom.exchange.label_files import read_labels, read_named, read_vocabulary
from tagloom.galleries.decoding import SUFFIXES
from tagloom.galleries.services import MAX_FILE_BYTES, add_images
from tagloom.galleries.sources import Source, is_picture
from tagloom.projects.models import Project


@for_manager
def import_page(request: HttpRequest, project: Project) -> HttpResponse:
    return page(
        request,
        "import",
        "Import",
        project=project,
        suffixes=",".join(sorted(SUFFIXES)),
        max_bytes=MAX_FILE_BYTES,
    )


@require_POST
@for_manager
def add_pictures(request: HttpRequest, project: Project) -> HttpResponse:
    # Django keeps only the last part of an upload's name, so the paths come beside the files.
    files, paths = request.FILES.getlist("file"), request.POST.getlist("path")
    if len(files) != len(paths) or any({"", ".", ".."} & set(path.split("/")) for path in paths):
        return JsonResponse({"detail": "Each file needs a relative path."}, status=400)
    report = Report()
    sources = [_source(*pair) for pair in zip(paths, files, strict=True) if is_picture(pair[0])]
    add_images(project, sources, report)
    return JsonResponse(asdict(report))


def _source(path: str, upload: "UploadedFile[bytes]") -> Source:
    return Source(path, lambda: nullcontext(upload))  # it is read twice, so it must stay open


@require_POST
@for_manager
def finish(request: HttpRequest, project: Project) -> HttpResponse:
    report = Report()
    try:
        tags = read_named(request.FILES.get("tags"), read_vocabulary)
        labels = read_named(request.FILES.get("labels"), read_labels)
        finish_import(project, tags, labels, report)
    except ValidationError as error:
        return JsonResponse({"detail": explain(error)}, status=400)
    return JsonResponse(asdict(report))
