"""A project's tags: how names match, and a cached snapshot of them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from textwrap import shorten
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tagloom.core.caches import RevisionCache
from tagloom.engine.arrays import Bools, Ints
from tagloom.projects.models import MAX_TAG_LENGTH, Alias, Revision, Tag, TagGroup
from tagloom.projects.tag_rules import Group, TagRules, TagValues

MAX_TAGS = 100_000


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


@lru_cache(maxsize=20_000)
def clean_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name:
        raise ValidationError("A tag's name cannot be empty.")
    if len(name) > MAX_TAG_LENGTH:
        raise ValidationError(f"“{name[:30]}…” is longer than {MAX_TAG_LENGTH} characters.")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in name):
        raise ValidationError(f"{name!a} contains a control character.")
    return name


@dataclass(frozen=True)
class Vocabulary:
    """The tags in order of creation. A tag's place in that order is its column in the engine.

    Merged and retired tags keep their columns, so that a trained model stays valid.
    """

    ids: list[int]
    names: list[str]
    descriptions: list[str]
    aliases: list[list[str]]
    columns: dict[str, int]  # by the key of a name or an alias
    rules: TagRules

    @classmethod
    def read(cls, project_id: int) -> "Vocabulary":
        fields = "pk", "name", "description", "key", "parent", "group", "retired", "merged_into"
        rows = Tag.objects.filter(project=project_id).order_by("pk")
        tags: list[Any] = list(rows.values_list(*fields, named=True))
        rules = _rules(project_id, tags)
        column_of = {tag.pk: column for column, tag in enumerate(tags)}
        others = Alias.objects.filter(project=project_id).order_by("pk")
        columns: dict[str, int] = {}
        aliases: list[list[str]] = [[] for _ in tags]
        own_names = [(tag.pk, tag.name, tag.key) for tag in tags]
        for tag_id, name, key in [*own_names, *others.values_list("tag", "name", "key")]:
            if tag_id in column_of:  # or it was created between the two queries
                column = columns[key] = column_of[rules.standing_for(tag_id) or tag_id]
                if key != tags[column].key:
                    aliases[column].append(name)
        names, descriptions = [tag.name for tag in tags], [tag.description for tag in tags]
        return cls(list(column_of), names, descriptions, aliases, columns, rules)

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self.columns

    @cached_property
    def id_array(self) -> Ints:
        return np.array(self.ids, np.int64)

    @cached_property
    def in_use(self) -> Bools:
        return ~np.isin(self.id_array, list(self.rules.replaced))

    @cached_property
    def names_by_id(self) -> dict[int, str]:
        return dict(zip(self.ids, self.names, strict=True))

    @cached_property
    def columns_by_id(self) -> dict[int, int]:
        return {tag_id: column for column, tag_id in enumerate(self.ids)}

    def columns_in_use(self) -> Iterator[int]:
        yield from np.flatnonzero(self.in_use).tolist()

    def column_of(self, name: str) -> int:
        column = self.columns.get(name_key(name))
        if column is None:
            raise ValidationError(f"“{shorten(name, 110)}” is not a tag of this project.")
        return column

    def id_of(self, name: str) -> int:
        return self.ids[self.column_of(name)]

    def id_in_use(self, name: str) -> int:
        tag_id = self.id_of(name)
        if tag_id in self.rules.replaced:
            raise ValidationError(_("The tag “%s” has been retired.") % name)
        return tag_id

    def columns_of_ids(self, tag_ids: Ints) -> Ints:
        """Each tag's column, or -1 for a tag that this snapshot does not have."""
        if not self.ids:
            return np.full_like(tag_ids, -1)
        columns = np.searchsorted(self.id_array, tag_ids)
        return np.where(self.id_array.take(columns, mode="clip") == tag_ids, columns, -1)

    def check_groups(self, values: TagValues, *, complete: bool = True) -> None:
        """Required groups only bind a `complete` set of answers."""
        if not self.rules.groups:
            return
        present = {tag for tag, yes in self.rules.implied(self.rules.merged(values)).items() if yes}
        for group in self.rules.groups:
            count = len(group.tag_ids & present)
            if count > 1 and group.exclusive:
                message = _("An image can have only one of these: %s.")
            elif not count and group.required and complete:
                message = _("An image needs one of these: %s.")
            else:
                continue
            names = ", ".join(sorted(self.names_by_id[tag] for tag in group.tag_ids))
            raise ValidationError(message % shorten(names, 200))


def _rules(project_id: int, tags: list[Any]) -> TagRules:
    by_id = {tag.pk: tag for tag in tags}

    def standing_for(tag: Any) -> int | None:
        while tag.merged_into:
            tag = by_id[tag.merged_into]
        return None if tag.retired else int(tag.pk)

    replaced = {tag.pk: standing_for(tag) for tag in tags if tag.retired or tag.merged_into}
    parents, members = {}, defaultdict(set)
    for tag in tags:
        if tag.pk not in replaced:
            members[tag.group].add(tag.pk)
            if parent := replaced.get(tag.parent, tag.parent):
                parents[tag.pk] = parent
    used = TagGroup.objects.filter(project=project_id, pk__in=members.keys() - {None})
    groups = (Group(g.name, g.exclusive, g.required, frozenset(members[g.pk])) for g in used)
    return TagRules(replaced, parents, tuple(groups))


_vocabularies = RevisionCache[Vocabulary](size=64)


def vocabulary_at(revision: Revision) -> Vocabulary:
    """The project's tags, at least as new as this revision."""
    return _vocabularies.get(
        revision.pk, revision.vocabulary, lambda _: Vocabulary.read(revision.pk)
    )


def current_vocabulary(project_id: int) -> Vocabulary:
    """Read this after some answers or results, and it has the names of all their tags."""
    return vocabulary_at(Revision.read(project_id))
