"""A person's answers to an image, whether submitted or not."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tagloom.annotations.models import Answer, Source
from tagloom.core.sql import insert_rows, prepared
from tagloom.projects.tag_rules import TagRules, TagValues
from tagloom.users.models import User


class Change(NamedTuple):
    tag_id: int
    value: bool | None
    source: str


class Entry(NamedTuple):
    """An `Answer` row, without the cost of a model instance."""

    id: int
    tag_id: int
    value: bool | None
    submission_id: int | None
    sweep_id: int | None
    message_id: UUID | None


class History(list[Entry]):
    """One person's answers to one image, oldest first."""

    def newest(self) -> dict[int, Entry]:
        """The row behind each tag that is answered now."""
        entries = {entry.tag_id: entry for entry in self}
        return {tag: entry for tag, entry in entries.items() if entry.value is not None}

    def current(self) -> TagValues:
        return {tag: bool(entry.value) for tag, entry in self.newest().items()}


def _entries(answers: QuerySet[Answer]) -> QuerySet[Answer, tuple[Any, ...]]:
    return answers.order_by("pk").values_list("image", *Entry._fields)


@prepared
def _own_entries(image_id: int, user_id: int) -> QuerySet[Answer, tuple[Any, ...]]:
    return _entries(Answer.objects.filter(image=image_id, user=user_id))


def histories(image_ids: Sequence[int], user: User | None) -> dict[int, History]:
    found = {image_id: History() for image_id in image_ids}
    if user and len(image_ids) == 1:
        rows = _own_entries(image_ids[0], user.pk)
    else:
        rows = list(_entries(Answer.objects.filter(image__in=image_ids, user=user)))
    for image_id, *entry in rows:
        found[image_id].append(Entry(*entry))
    return found


def current_answers(image_id: int, user: User, tags: TagRules) -> TagValues:
    return tags.merged(histories([image_id], user)[image_id].current())


def change_answers(
    image_id: int, user: User, changes: Sequence[Change], message_id: UUID, tags: TagRules
) -> TagValues:
    """Add changes to the draft, and return its answers. The caller holds the project's lock."""
    history = histories([image_id], user)[image_id]
    answers = history.current()
    if not any(entry.message_id == message_id for entry in history):
        replaced = [
            Change(old, None, Source.CHANGED)
            for change in changes
            for old in tags.merged_into(change.tag_id)
            if old in answers
        ]
        changes = [*replaced, *changes]
        append_answers(user, [(image_id, change, None) for change in changes], message_id)
        changed = answers | {tag_id: value for tag_id, value, _ in changes}
        answers = {tag_id: value for tag_id, value in changed.items() if value is not None}
    return tags.merged(answers)


def append_answers(
    user: User | None,
    changes: Iterable[tuple[int, Change, int | None]],
    message_id: UUID | None = None,
    sweep_id: int | None = None,
) -> None:
    """Extend the history. Each change comes with its image's id, and its submission's if any."""
    same = user and user.pk, message_id, sweep_id, timezone.now()
    insert_rows(
        Answer,
        ("image", *Change._fields, "submission", "user", "message_id", "sweep", "created_at"),
        [(image_id, *change, submission_id, *same) for image_id, change, submission_id in changes],
    )
