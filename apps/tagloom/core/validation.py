"""What every API view does first."""

from typing import Any

from rest_framework import serializers


class KnownFieldsOnly(serializers.Serializer[Any]):
    """Refuses a misspelt field. Ignoring it would look like success."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(self.initial_data.keys() - self.fields.keys()):
            raise serializers.ValidationError({unknown[0]: "This call has no such field."})
        return attrs


def validated(kind: type[serializers.Serializer[Any]], data: Any) -> Any:
    serializer = kind(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
