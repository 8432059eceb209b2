"""What the OpenAPI schema says of every call alike."""

import inspect
from http import HTTPStatus
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework.serializers import ListSerializer

ERROR = {"type": "object", "required": ["detail"], "properties": {"detail": {"type": "string"}}}
RETRY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="Repeating the call with the same key, within a day, repeats only its reply.",
)


class Bearer(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "tagloom.users.authentication.BearerAuthentication"
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.split(".")[1]]

    def get_override_parameters(self) -> list[Any]:
        return [] if self.method == "GET" else [RETRY_KEY]

    def get_description(self) -> str:  # type: ignore[override]
        return inspect.getdoc(getattr(self.view, self.method.lower())) or ""

    def _is_list_view(self, serializer: Any = None) -> bool:
        reply = self.get_response_serializers() if serializer is None else serializer
        return isinstance(reply.get(200) if isinstance(reply, dict) else reply, ListSerializer)


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operation in (each for calls in result["paths"].values() for each in calls.values()):
        for status in (400, 401, 403, 404, 409, 413, 415, 503):
            operation["responses"][str(status)] = {
                "description": HTTPStatus(status).phrase,
                "content": content,
            }
    return result
