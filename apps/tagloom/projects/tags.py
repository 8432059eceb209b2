"""Every write to a project's vocabulary."""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db import transaction

from tagloom.core.signals import send_on_commit
from tagloom.core.validation import require
from tagloom.projects.models import Alias, LogEntry, Project, Revision, Tag, TagGroup
from tagloom.projects.signals import results_outdated, vocabulary_changed
from tagloom.projects.tag_rules import TagRules
from tagloom.projects.vocabulary import MAX_TAGS, Vocabulary, clean_name, name_key, vocabulary_at
from tagloom.users.models import User


def with_tags(
    revision: Revision, names: Iterable[str], creator: User | None = None, *, proposed: bool = False
) -> Vocabulary:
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
        require(len(vocabulary) + len(new) <= MAX_TAGS, f"A project has {MAX_TAGS:,} tags at most.")
        Tag.objects.bulk_create(
            Tag(project_id=revision.pk, name=name, key=key, created_by=creator, proposed=proposed)
            for key, name in new.items()
        )
        announce(locked)
        revision.vocabulary = locked.vocabulary
    return vocabulary_at(locked)


@transaction.atomic
def add_tags(project: Project, names: Iterable[str], by: User | None) -> int:
    """Return how many of them are new."""
    revision = Revision.lock(project.pk)
    before = len(vocabulary_at(revision))
    if added := len(with_tags(revision, names, by)) - before:
        LogEntry.add(project.pk, by, f"Added tags: {added:,}")
    return added


def check_new_name(tag: Tag, name: str) -> str:
    name = clean_name(name)
    same = {"project": tag.project_id, "key": name_key(name)}
    tags, aliases = Tag.objects.exclude(pk=tag.pk), Alias.objects.exclude(tag=tag)
    if tags.filter(**same) or aliases.filter(**same):
        raise ValidationError(f"The project already has a tag called “{name}”.")
    return name


@transaction.atomic
def change_tag(
    tag: Tag,
    by: User | None = None,
    *,
    name: str | None = None,
    description: str | None = None,
    aliases: Iterable[str] | None = None,
    parent: str | None = None,
) -> None:
    """Change what is given, which also approves the tag. An empty `parent` stands for none.

    Answers follow, since they do not refer to names. The old name becomes an alias, so that
    answers still on their way, and scripts, reach the tag.
    """
    revision = Revision.lock(tag.project_id)
    tag.refresh_from_db()
    old_name, vocabulary = tag.name, vocabulary_at(revision)
    aliases = [alias.name for alias in tag.aliases.all()] if aliases is None else aliases
    if name is not None:
        tag.name, tag.key = check_new_name(tag, name), name_key(name)
    if description is not None:
        tag.description = description
    if parent is not None:
        tag.parent_id = vocabulary.id_in_use(parent) if parent else None
        if tag.parent_id and _would_loop(vocabulary.rules, tag.pk, tag.parent_id):
            raise ValidationError(f"“{parent}” is itself a kind of “{old_name}”.")
    tag.proposed = False
    tag.save()
    others = {name_key(each): check_new_name(tag, each) for each in (*aliases, old_name)}
    tag.aliases.all().delete()
    Alias.objects.bulk_create(
        Alias(project_id=tag.project_id, tag=tag, name=other, key=key)
        for key, other in others.items()
        if key != tag.key
    )
    renamed = f" to “{tag.name}”" if tag.name != old_name else ""
    LogEntry.add(tag.project_id, by, f"Changed the tag “{old_name}”{renamed}")
    announce(revision, vocabulary.rules)


@transaction.atomic
def approve_tags(project: Project, tag_ids: Iterable[int], by: User | None) -> None:
    if count := project.tags.filter(pk__in=tag_ids, proposed=True).update(proposed=False):
        LogEntry.add(project.pk, by, f"Approved tags: {count:,}")


@transaction.atomic
def adopt_parents(project: Project, parents: Mapping[str, str]) -> list[str]:
    """Give imported parents to tags that have none. Return the names for which that failed."""
    revision = Revision.lock(project.pk)
    vocabulary = vocabulary_at(revision)
    known, refused = dict(vocabulary.rules.parents), []
    for name, parent in parents.items():
        tag_id, parent_id = vocabulary.id_of(name), vocabulary.id_of(parent)
        if tag_id not in known and not _would_loop(TagRules(parents=known), tag_id, parent_id):
            known[tag_id] = parent_id
            project.tags.filter(pk=tag_id).update(parent=parent_id)
        elif known.get(tag_id) != parent_id:
            refused.append(name)
    if known != vocabulary.rules.parents:
        announce(revision, vocabulary.rules)
    return refused


def _would_loop(rules: TagRules, tag_id: int, parent_id: int) -> bool:
    return tag_id in (parent_id, *rules.ancestors(parent_id))


@transaction.atomic
def save_group(group: TagGroup, names: Iterable[str] | None, by: User | None) -> TagGroup:
    """Create or change a group. A tag is in one group at most."""
    revision = Revision.lock(group.project_id)
    vocabulary = vocabulary_at(revision)
    group.full_clean()
    group.save()
    if names is not None:
        tags = Tag.objects.filter(pk__in=set(map(vocabulary.id_in_use, names)))
        if taken := tags.exclude(group=None).exclude(group=group).first():
            raise ValidationError(f"“{taken}” is already in the group “{taken.group}”.")
        group.tags.update(group=None)
        tags.update(group=group)
    members = set(group.tags.values_list("pk", flat=True))
    require(members, "A group needs at least one tag.")
    if group.exclusive and any(members & set(vocabulary.rules.ancestors(m)) for m in members):
        raise ValidationError("A tag cannot exclude its own parent.")
    LogEntry.add(group.project_id, by, f"Saved the group “{group}”")
    announce(revision, vocabulary.rules)
    return group


@transaction.atomic
def delete_group(group: TagGroup, by: User | None) -> None:
    revision = Revision.lock(group.project_id)
    before = vocabulary_at(revision).rules
    LogEntry.add(group.project_id, by, f"Deleted the group “{group}”")
    group.delete()
    announce(revision, before)


def announce(revision: Revision, before: TagRules | None = None) -> None:
    """Where the change may have touched the rules, give those that held `before` it."""
    revision.advance("vocabulary")
    send_on_commit(vocabulary_changed, project_id=revision.pk)
    if before and (tag_ids := before.reinterpreted_by(vocabulary_at(revision).rules)):
        results_outdated.send(None, project_id=revision.pk, tag_ids=sorted(tag_ids))
