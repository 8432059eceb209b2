from urllib.parse import urljoin

from django.conf import settings
from django.http import HttpRequest


def public_address(request: HttpRequest, path: str) -> str:
    """The whole address of a reversed path, as people elsewhere reach it."""
    return request.build_absolute_uri(urljoin(settings.PUBLIC_URL, path))
