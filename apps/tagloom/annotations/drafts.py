"""A person's answers to an image, whether submitted or not."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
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


class Edit(NamedTuple):
    """One message's changes to a draft."""

    image_id: int
    user_id: int
    changes: Sequence[Change]
    message_id: UUID


Rows = QuerySet[Answer, tuple[Any, ...]]
COLUMNS = ("image", *Change._fields, "submission", "user", "message_id", "sweep", "created_at")


def _rows(answers: QuerySet[Answer]) -> Rows:
    return answers.order_by("pk").values_list("image", "user", *Entry._fields)


@prepared
def _entries(image_ids: Collection[int], user_ids: Collection[int]) -> Rows:
    return _rows(Answer.objects.filter(image__in=image_ids, user__in=user_ids))


@prepared
def _imported_entries(image_ids: Collection[int]) -> Rows:
    return _rows(Answer.objects.filter(image__in=image_ids, user=None))


def _histories(rows: Iterable[tuple[Any, ...]]) -> defaultdict[tuple[int, int | None], History]:
    found: defaultdict[tuple[int, int | None], History] = defaultdict(History)
    for row in rows:
        found[row[:2]].append(Entry._make(row[2:]))
    return found


def histories(image_ids: Sequence[int], user: User | None) -> dict[int, History]:
    if user:
        found = _histories(_entries(image_ids, [user.pk]))
    else:
        found = _histories(_imported_entries(image_ids))
    return {image_id: found[image_id, user.pk if user else None] for image_id in image_ids}


def current_answers(image_id: int, user: User, tags: TagRules) -> TagValues:
    return tags.merged(histories([image_id], user)[image_id].current())


def change_answers(edits: Sequence[Edit], tags: TagRules) -> list[TagValues]:
    """Add edits to their drafts, and return each one's answers. The caller holds the lock."""
    found = _histories(_entries([e.image_id for e in edits], [e.user_id for e in edits]))
    now, rows, results = timezone.now(), [], []
    for image_id, user_id, changes, message_id in edits:
        history = found[image_id, user_id]
        if not any(entry.message_id == message_id for entry in history):
            answers = history.current() if tags.replaced else {}
            replaced = [
                Change(old, None, Source.CHANGED)
                for change in changes
                for old in tags.merged_into(change.tag_id)
                if old in answers
            ]
            for change in [*replaced, *changes]:
                rows.append((image_id, *change, None, user_id, message_id, None, now))
                history.append(Entry(0, change.tag_id, change.value, None, None, message_id))
        results.append(tags.merged(history.current()))
    insert_rows(Answer, COLUMNS, rows)
    return results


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
        COLUMNS,
        [(image_id, *change, submission_id, *same) for image_id, change, submission_id in changes],
    )
