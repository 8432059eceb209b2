"""What every API view does first."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from tagloom.core.sql import LARGEST_INTEGER


class KnownFieldsOnly(serializers.Serializer[Any]):
    """Refuses a misspelt field. Ignoring it would look like success."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := sorted(data.keys() - self.fields.keys())):
            raise serializers.ValidationError({unknown[0]: "This call has no such field."})
        return super().to_internal_value(data)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=LARGEST_INTEGER, **options)


class Share(serializers.FloatField):
    """A number from 0 to 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1, **options)

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if value != value:
            self.fail("invalid")
        return value


def validated(kind: type[serializers.BaseSerializer[Any]], data: Any, **options: Any) -> Any:
    serializer = kind(data=data, **options)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValidationError(complaint)
