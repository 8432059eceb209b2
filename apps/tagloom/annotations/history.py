"""Everything that anyone has said about an image, in order."""

from dataclasses import dataclass
from datetime import datetime

from tagloom.annotations.ballots import read_ballots
from tagloom.annotations.counting import counting_ballots
from tagloom.annotations.models import Answer, Purpose
from tagloom.annotations.rules import rules_at
from tagloom.galleries.models import Image
from tagloom.projects.models import Revision
from tagloom.projects.vocabulary import vocabulary_at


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
    revision = Revision.read(image.project_id)
    ballots = read_ballots([image.pk], vocabulary_at(revision).rules)[image.pk]
    counting = counting_ballots(ballots, rules_at(revision))
    submissions = {each.submission.id for each in counting if each.submission}
    swept = {answer_id for each in counting for answer_id in each.answer_ids.values()}
    events = []
    for answer in image.answers.select_related("user", "tag", "submission").order_by("pk"):
        counts = answer.submission_id in submissions or answer.pk in swept
        state = "counts" if counts else _why_not(answer)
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


def _why_not(answer: Answer) -> str:
    if (submission := answer.submission) and not answer.sweep_id:
        if submission.purpose != Purpose.WORK:
            return submission.purpose
        if submission.surplus:
            return "surplus"
    return "set aside" if answer.submission_id or answer.sweep_id else "draft or replaced"
