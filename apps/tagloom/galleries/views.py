"""The files that annotators see. They are API views so that a token works as well as a session."""

import re

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse
from django.utils.cache import patch_cache_control
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request

from tagloom.core.schema import documented
from tagloom.core.storage import read_part
from tagloom.galleries.access import (
    ImageApi,
    fetch_gallery,
    fetch_image_details,
    fetch_image_even_if_deleted,
)
from tagloom.galleries.models import stored_name
from tagloom.projects.models import Role
from tagloom.users.apiview import Api

VIDEO_PART_BYTES = 2_000_000


class Rendition(ImageApi):
    schema = None
    fetch = fetch_image_even_if_deleted

    def get(self, request: Request, image_id: int, name: str) -> HttpResponse:
        if self.image.deleted_at and self.role != Role.MANAGER:
            raise Http404("There is no such image, or you have no access to it.")
        with default_storage.open(self.image.picture.file_name(name)) as file:
            response = HttpResponse(file.read(), content_type="image/jpeg")
        patch_cache_control(response, private=True, max_age=3600, immutable=True)
        return response


class Original(ImageApi):
    needed = Role.MANAGER
    fetch = fetch_image_details

    @documented("download_original", reply={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, image_id: int) -> FileResponse:
        """The file as it was imported, with all its metadata."""
        return FileResponse(
            default_storage.open(self.image.picture.file_name("original")),
            as_attachment=True,
            filename=self.image.path.rpartition("/")[2],
            content_type="application/octet-stream",
        )


class Video(Api):
    """Always in parts, so that a paused player holds no thread."""

    schema = None

    def get(self, request: Request, gallery_id: int) -> HttpResponse:
        gallery, _ = fetch_gallery(self.user, gallery_id)
        if not (gallery.video and gallery.images.exists()):
            raise Http404("This gallery is not a video.")
        asked = re.match(r"bytes=(\d{1,15})-(\d{0,15})", request.headers.get("Range", "bytes=0-"))
        size = default_storage.size(name := stored_name("preview", gallery.video))
        start, end = (int(asked[1]), int(asked[2] or size)) if asked else (1, 0)
        end = min(end, size - 1, start + VIDEO_PART_BYTES - 1)
        if start > end:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers = {"Content-Range": f"bytes {start}-{end}/{size}", "Accept-Ranges": "bytes"}
        part = read_part(name, start, end + 1 - start)
        response = HttpResponse(part, "video/webm", 206, headers=headers)
        patch_cache_control(response, private=True, max_age=3600)
        return response
