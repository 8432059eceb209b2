from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from tagloom.annotations.models import Source
from tagloom.core.validation import KnownFieldsOnly
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import MAX_TAGS, Vocabulary, name_key

MAX_ACTIVE_MS = 24 * 3600 * 1000


class ActiveTime(serializers.IntegerField):
    def __init__(self) -> None:
        super().__init__(default=0, min_value=0, max_value=MAX_ACTIVE_MS)


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class TagNames(serializers.Field):  # type: ignore[type-arg]
    """A list of names. Much cheaper than a ListField, which validates each through a field."""

    def to_representation(self, value: list[str]) -> list[str]:
        return value

    def to_internal_value(self, data: Any) -> list[str]:
        if not isinstance(data, list) or not all(isinstance(name, str) for name in data):
            raise serializers.ValidationError("Expected a list of tag names.")
        if len(data) > MAX_TAGS:
            raise serializers.ValidationError(f"Expected at most {MAX_TAGS:,} names.")
        return data


@extend_schema_field(
    {"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "object"}]}}
)
class ShownTags(serializers.Field):  # type: ignore[type-arg]
    """A list of names, or of suggestions as they were received. Read as each name's source."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        sources, shown = set(Source.values), {}
        for item in data if isinstance(data, list) else [None]:
            match item:
                case str(name):
                    shown[name] = Source.API.value
                case {"tag": str(name), "source": str(source)} if source in sources:
                    shown[name] = source
                case _:
                    raise serializers.ValidationError(
                        "Expected a list of tag names, or of objects with a tag and its source."
                    )
        return shown


class Answers(KnownFieldsOnly):
    positive = TagNames(default=list)
    negative = TagNames(default=list)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        check_consistent(attrs["positive"], attrs["negative"])
        return attrs


def check_consistent(positive: Iterable[str], negative: Iterable[str]) -> None:
    refused = set(map(name_key, negative))
    for name in positive:
        if name_key(name) in refused:
            raise ValidationError(f"“{name}” is both positive and negative.")


def tag_values(
    vocabulary: Vocabulary, positive: Iterable[str], negative: Iterable[str]
) -> TagValues:
    values = {vocabulary.id_in_use(name): True for name in positive}
    for name in negative:
        if values.setdefault(vocabulary.id_in_use(name), False):  # by one name yes, by an alias no
            raise ValidationError(f"“{name}” is both positive and negative.")
    return values
