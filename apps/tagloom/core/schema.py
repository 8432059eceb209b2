"""Describe an API call for the OpenAPI schema, in one line."""

from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.utils import extend_schema
from rest_framework import serializers

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Shape(serializers.Serializer[Any]):
    """A body that is no model's."""


def documented(
    name: str, body: Any = None, reply: Any = None, *, status: int = 200, query: Any = None
) -> Callable[[Handler], Handler]:
    """`reply` is a serializer, or one for each status. Without any, the status is 204."""
    replies = reply if isinstance(reply, dict) else {status if reply else 204: reply}
    return extend_schema(
        operation_id=name, request=body, responses=replies, parameters=[query] if query else None
    )
