"""Everything that anyone has said about an image, in order."""

from dataclasses import dataclass
from datetime import datetime

from tagloom.annotations.models import Purpose
from tagloom.galleries.models import Image


@dataclass(frozen=True)
class Event:
    at: datetime
    user: str | None
    tag: str
    value: bool | None
    source: str
    state: str
    comment: str = ""


def history_of(image: Image) -> list[Event]:
    events = []
    for answer in image.answers.select_related("user", "tag", "submission").order_by("pk"):
        state = "counts" if answer.sweep_id else "draft or replaced"
        if (submission := answer.submission) and not answer.sweep_id:
            state = "surplus" if submission.surplus else "counts"
            state = state if submission.purpose == Purpose.WORK else submission.purpose
        user = answer.user.username if answer.user else None
        events.append(
            Event(answer.created_at, user, answer.tag.name, answer.value, answer.source, state)
        )
    for each in image.decisions.select_related("user", "tag"):
        user, state = (
            each.user.username if each.user else None,
            "withdrawn" if each.withdrawn_at else "final",
        )
        events.append(
            Event(each.created_at, user, each.tag.name, each.value, "decided", state, each.comment)
        )
    return sorted(events, key=lambda event: event.at)
