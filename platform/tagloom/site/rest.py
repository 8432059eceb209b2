"""How the REST API reads and writes JSON, and words its errors."""

import logging
import re
from typing import Any

import orjson
from django.conf import settings
from django.core import exceptions as django_errors
from django.db import InterfaceError, OperationalError
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import CursorPagination
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.response import Response

from tagloom.core.errors import explain

logger = logging.getLogger(__name__)


class TooLarge(exceptions.APIException):
    status_code = 413


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            return orjson.loads(stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE))
        except orjson.JSONDecodeError as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}.") from error


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> bytes:
        return b"" if data is None else orjson.dumps(data, default=str)


class AlwaysJson(DefaultContentNegotiation):
    """Ignore `Accept`: picture views answer with a file, and their errors are JSON too."""

    def select_parser(self, request: Any, parsers: Any) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        parser = super().select_parser(request, parsers)
        if isinstance(parser, JsonParser) and int(request.META.get("CONTENT_LENGTH") or 0) > limit:
            raise TooLarge(f"The body is larger than {limit:,} bytes.")
        return parser

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Pages(CursorPagination):
    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def decode_cursor(self, request: Any) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position and not re.fullmatch(r"[0-9]{1,18}", str(cursor.position)):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": "a sentence that names the cause"}`."""
    from rest_framework.views import exception_handler  # it imports this module

    if isinstance(error, django_errors.ValidationError | exceptions.ValidationError):
        return Response({"detail": explain(error)}, status=400)
    if isinstance(error, django_errors.SuspiciousOperation):  # such as too many files at once
        return Response({"detail": str(error)}, status=400)
    if isinstance(error, OperationalError | InterfaceError | OSError):
        logger.error("A call has failed: %s", error)
        detail = "The database or the storage is unavailable, or full. Try again later."
        return Response({"detail": detail}, status=503, headers={"Retry-After": "5"})
    return exception_handler(error, context)
