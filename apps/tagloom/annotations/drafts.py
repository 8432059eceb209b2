"""A person's answers to an image, whether submitted or not."""

from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from tagloom.annotations.models import Answer
from tagloom.users.models import User

# Yes or no, by tag id.
TagValues = dict[int, bool]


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
    message_id: UUID | None


class History(list[Entry]):
    """One person's answers to one image, oldest first."""

    def newest(self) -> dict[int, Entry]:
        """The row behind each tag that is answered now."""
        entries = {entry.tag_id: entry for entry in self}
        return {tag: entry for tag, entry in entries.items() if entry.value is not None}

    def current(self) -> TagValues:
        return {tag: bool(entry.value) for tag, entry in self.newest().items()}


def histories(image_ids: Iterable[int], user: User | None) -> dict[int, History]:
    found = {image_id: History() for image_id in image_ids}
    answers = Answer.objects.filter(image__in=found, user=user).order_by("pk")
    for image_id, *entry in answers.values_list("image", *Entry._fields):
        found[image_id].append(Entry(*entry))
    return found


def current_answers(image_id: int, user: User) -> TagValues:
    return histories([image_id], user)[image_id].current()


def change_answers(
    image_id: int, user: User, changes: Iterable[Change], message_id: UUID
) -> TagValues:
    """Add changes to the draft, and return its answers. The caller holds the project's lock."""
    history = histories([image_id], user)[image_id]
    answers = history.current()
    if any(entry.message_id == message_id for entry in history):
        return answers
    rows = []
    for tag_id, value, source in changes:
        rows.append(
            Answer(
                image_id=image_id,
                user=user,
                tag_id=tag_id,
                value=value,
                source=source,
                message_id=message_id,
            )
        )
        if value is None:
            answers.pop(tag_id, None)
        else:
            answers[tag_id] = value
    Answer.objects.bulk_create(rows)
    return answers
