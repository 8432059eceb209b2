"""One sentence for whatever was wrong with a person's input, the same in every interface."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from rest_framework import serializers

MAX_CAUSES = 10


def explain(error: ValidationError | serializers.ValidationError) -> str:
    if isinstance(error, ValidationError):
        detail: Any = error.message_dict if hasattr(error, "error_dict") else error.messages
    else:
        detail = error.detail
    return " ".join(islice(_causes(detail, ""), MAX_CAUSES))


def _causes(detail: Any, place: str) -> Iterator[str]:
    if isinstance(detail, dict):
        for field, inner in detail.items():
            general = field in (NON_FIELD_ERRORS, "non_field_errors")
            yield from _causes(inner, place if general else f"{place}.{field}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _causes(inner, place)
    else:
        yield f"{place}: {detail}" if place else str(detail)
