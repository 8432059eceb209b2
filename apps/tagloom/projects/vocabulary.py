"""A project's tags: how names match, a cached snapshot of them, and the writes."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from textwrap import shorten

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction

from tagloom.core.caches import RevisionCache
from tagloom.core.signals import send_on_commit
from tagloom.engine.arrays import Ints
from tagloom.projects.models import MAX_TAG_LENGTH, Alias, Revision, Tag
from tagloom.projects.signals import vocabulary_changed
from tagloom.users.models import User

MAX_TAGS = 100_000


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def clean_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name:
        raise ValidationError("A tag's name cannot be empty.")
    if len(name) > MAX_TAG_LENGTH:
        raise ValidationError(f"“{name[:30]}…” is longer than {MAX_TAG_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValidationError(f"{name!a} contains a control character.")
    return name


@dataclass(frozen=True)
class Vocabulary:
    """The tags in order of creation. A tag's place in that order is its column in the engine."""

    ids: list[int]
    names: list[str]
    descriptions: list[str]
    aliases: list[list[str]]
    columns: dict[str, int]  # by the key of a name or an alias

    @classmethod
    def read(cls, project_id: int) -> "Vocabulary":
        tags = Tag.objects.filter(project=project_id).order_by("pk")
        rows = list(tags.values_list("pk", "name", "description", "key"))
        ids, names, descriptions, keys = ([row[part] for row in rows] for part in range(4))
        columns = {key: column for column, key in enumerate(keys)}
        aliases: list[list[str]] = [[] for _ in ids]
        others = Alias.objects.filter(project=project_id, tag__lte=max(ids, default=0)).order_by(
            "pk"
        )
        for tag_id, name, key in others.values_list("tag", "name", "key"):
            columns[key] = bisect_left(ids, tag_id)
            aliases[columns[key]].append(name)
        return cls(ids, names, descriptions, aliases, columns)

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self.columns

    @cached_property
    def id_array(self) -> Ints:
        return np.array(self.ids, np.int64)

    @cached_property
    def names_by_id(self) -> dict[int, str]:
        return dict(zip(self.ids, self.names, strict=True))

    def column_of(self, name: str) -> int:
        if name not in self:
            raise ValidationError(f"“{shorten(name, 110)}” is not a tag of this project.")
        return self.columns[name_key(name)]

    def id_of(self, name: str) -> int:
        return self.ids[self.column_of(name)]

    def columns_of_ids(self, tag_ids: Ints) -> Ints:
        """Each tag's column, or -1 for a tag that this snapshot does not have."""
        if not self.ids:
            return np.full_like(tag_ids, -1)
        columns = np.searchsorted(self.id_array, tag_ids)
        return np.where(self.id_array.take(columns, mode="clip") == tag_ids, columns, -1)


_vocabularies = RevisionCache[Vocabulary](size=64)


def vocabulary_at(revision: Revision) -> Vocabulary:
    """The project's tags, at least as new as this revision."""
    return _vocabularies.get(
        revision.pk, revision.vocabulary, lambda _: Vocabulary.read(revision.pk)
    )


def with_tags(revision: Revision, names: Iterable[str], creator: User | None = None) -> Vocabulary:
    """Create those of the tags that are new, and return a vocabulary that has them all."""
    names = list(names)
    vocabulary = vocabulary_at(revision)
    if all(name in vocabulary for name in names):
        return vocabulary
    with transaction.atomic():
        locked = Revision.lock(revision.pk)
        vocabulary = vocabulary_at(locked)
        new: dict[str, str] = {}
        for name in names:
            if name not in vocabulary:
                new.setdefault(name_key(name), clean_name(name))
        if len(vocabulary) + len(new) > MAX_TAGS:
            raise ValidationError(f"A project can have at most {MAX_TAGS:,} tags.")
        Tag.objects.bulk_create(
            Tag(project_id=revision.pk, name=name, key=key, created_by=creator)
            for key, name in new.items()
        )
        _announce(locked)
        revision.vocabulary = locked.vocabulary
        return vocabulary_at(locked)


def check_new_name(tag: Tag, name: str) -> str:
    name = clean_name(name)
    same = {"project": tag.project_id, "key": name_key(name)}
    if Tag.objects.filter(**same).exclude(pk=tag.pk) or Alias.objects.filter(**same).exclude(
        tag=tag
    ):
        raise ValidationError(f"The project already has a tag called “{name}”.")
    return name


@transaction.atomic
def change_tag(tag: Tag, name: str, description: str, aliases: Iterable[str] = ()) -> None:
    """Rename, describe or alias a tag. Its answers follow, since they do not refer to its name.

    The old name becomes an alias, so that answers still on their way, and scripts, reach the tag.
    """
    revision = Revision.lock(tag.project_id)
    old_name = Tag.objects.get(pk=tag.pk).name
    tag.name, tag.key, tag.description = check_new_name(tag, name), name_key(name), description
    tag.save()
    others = {name_key(each): check_new_name(tag, each) for each in (*aliases, old_name)}
    tag.aliases.all().delete()
    Alias.objects.bulk_create(
        Alias(project_id=tag.project_id, tag=tag, name=other, key=key)
        for key, other in others.items()
        if key != tag.key
    )
    _announce(revision)


def _announce(revision: Revision) -> None:
    revision.advance("vocabulary")
    send_on_commit(vocabulary_changed, project_id=revision.pk)
