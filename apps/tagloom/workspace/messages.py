"""The shapes of what the workspace sends. docs/architecture.md describes the protocol."""

from typing import Any

from rest_framework import serializers

from tagloom.annotations.models import Source
from tagloom.annotations.serializers import MAX_ACTIVE_MS, ShownTags


class Changes(serializers.Field):  # type: ignore[type-arg]
    """A list of `{"tag": name, "value": true, false or null}`, read as values by name."""

    def to_internal_value(self, data: Any) -> dict[str, bool | None]:
        changes = {}
        for item in data if isinstance(data, list) else [None]:
            match item:
                case {"tag": str(name), "value": True | False | None as value}:
                    changes[name] = value
                case _:
                    raise serializers.ValidationError(
                        "Expected a list of objects with a tag and a value of true, false or null."
                    )
        return changes


class Envelope(serializers.Serializer[Any]):
    id = serializers.UUIDField()


class Back(Envelope):
    image = serializers.IntegerField(allow_null=True)


class AboutImage(Envelope):
    image = serializers.IntegerField()


class Answer(AboutImage):
    changes = Changes()
    source = serializers.ChoiceField(
        [source for source in Source.values if source not in (Source.API, Source.IMPORTED)]
    )
    create = serializers.BooleanField(default=False)


class Submit(AboutImage):
    shown = ShownTags(default=dict)
    active_ms = serializers.IntegerField(default=0, min_value=0, max_value=MAX_ACTIVE_MS)
