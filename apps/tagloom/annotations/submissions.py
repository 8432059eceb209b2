"""Store finished images. `dispatch` decides whether a submission counts, and calls this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from django.db.models import QuerySet
from django.utils import timezone

from tagloom.annotations.drafts import Change, History, append_answers, histories
from tagloom.annotations.models import Answer, Purpose, Source, Submission
from tagloom.core.sql import insert, insert_rows, prepared, update_rows
from tagloom.projects.tag_rules import TagRules, TagValues
from tagloom.users.models import User


@dataclass(frozen=True)
class Work:
    """What is handed in for one image."""

    image_id: int
    answers: TagValues | None = None  # None hands in the stored draft
    shown: Mapping[int, str] = field(default_factory=dict)  # the source of each tag id
    active_ms: int = 0
    odds: Mapping[int, float] = field(default_factory=dict)  # see `Offer.odds`


def store_submissions(
    user: User | None, pairs: Sequence[tuple[Submission, Work]], tags: TagRules
) -> list[Submission]:
    """Make each submission, new or earlier, consist of its work. Return those that changed."""
    history_of = histories([work.image_id for _, work in pairs], user)
    new = [submission for submission, _ in pairs if submission.pk is None]
    changed, repeated = new.copy(), set()
    for submission, work in pairs:
        submission.shown |= {str(tag_id): source for tag_id, source in work.shown.items()}
        submission.odds = {str(tag): odds for tag, odds in work.odds.items()} | submission.odds
        submission.active_ms = max(submission.active_ms, work.active_ms)
        if submission.pk is None:
            continue
        # An import that is repeated writes nothing, also where its image has been reopened since.
        stored = history_of[work.image_id].current()
        if submission.imported and work.answers in (stored, tags.merged(stored)):
            repeated.add(submission.pk)
        else:
            submission.updated_at, submission.superseded = timezone.now(), None
            submission.save()
            changed.append(submission)
    _insert(new)

    added = [
        (work.image_id, change, None if change.value is None else submission.pk)
        for submission, work in pairs
        if submission.pk not in repeated
        for change in _bind_answers(submission, work, history_of[work.image_id])
    ]
    append_answers(user, added)
    return changed


def _insert(new: Sequence[Submission]) -> None:
    """`bulk_create` would take a quarter of an import's time."""
    if len(new) < 2:
        for submission in new:
            insert(submission)
        return
    for submission in new:  # one moment is converted for the database once
        submission.created_at = submission.updated_at = new[0].created_at
    columns = [each.attname for each in Submission._meta.fields if not each.primary_key]
    insert_rows(Submission, columns, map(attrgetter(*columns), new))
    ids = {row[:2]: row[2] for row in _ids([each.image_id for each in new])}
    for submission in new:
        submission.pk = ids[submission.image_id, submission.user_id]


@prepared
def _ids(image_ids: Sequence[int]) -> QuerySet[Submission, tuple[int, int | None, int]]:
    stored = Submission.objects.filter(image__in=image_ids)
    return stored.order_by("pk").values_list("image", "user", "pk")


def _bind_answers(submission: Submission, work: Work, history: History) -> list[Change]:
    """Point the submission at the stored rows that it keeps, and return what it still needs."""
    drafted = history.current()
    answers = drafted if work.answers is None else work.answers
    kept = {entry.id for tag, entry in history.newest().items() if answers.get(tag) == entry.value}
    bound = {entry.id for entry in history if entry.submission_id}
    if bound - kept:
        update_rows(Answer, bound - kept, submission=None)
    # A swept answer counts, so only a submission that counts can take its place.
    swept = {entry.id for entry in history if entry.sweep_id} - kept
    if swept and submission.purpose == Purpose.WORK and not submission.surplus:
        update_rows(Answer, swept, sweep=None)
    if kept - bound:
        update_rows(Answer, kept - bound, submission=submission.pk)
    fallback = Source.IMPORTED if submission.imported else Source.API
    return [
        Change(tag, answers.get(tag), work.shown.get(tag, fallback))
        for tag in drafted | answers
        if answers.get(tag) != drafted.get(tag)
    ]
