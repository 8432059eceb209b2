from django.core.files.storage import default_storage
from django.http import HttpResponse
from django.utils.cache import patch_cache_control
from rest_framework.decorators import api_view
from rest_framework.request import Request

from tagloom.galleries.access import fetch_image_details
from tagloom.users.authentication import signed_in


@api_view(["GET"])  # so that a token works as well as a session
def rendition(request: Request, image_id: int, name: str) -> HttpResponse:
    image, _ = fetch_image_details(signed_in(request), image_id)
    with default_storage.open(image.picture.file_name(name)) as file:
        response = HttpResponse(file.read(), content_type="image/jpeg")
    patch_cache_control(response, private=True, max_age=3600, immutable=True)
    return response
