"""What every API view does first."""

from typing import Any

from rest_framework import serializers


def validated(kind: type[serializers.Serializer[Any]], data: Any) -> Any:
    serializer = kind(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
