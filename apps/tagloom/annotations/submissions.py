"""Store finished images. `dispatch` decides whether a submission counts, and calls this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from tagloom.annotations.drafts import History, TagValues, histories
from tagloom.annotations.models import Answer, Source, Submission
from tagloom.users.models import User


@dataclass(frozen=True)
class Work:
    """What is handed in for one image."""

    image_id: int
    answers: TagValues | None = None  # None hands in the stored draft
    shown: Mapping[int, str] = field(default_factory=dict)  # the source of each tag id
    active_ms: int = 0


def store_submissions(
    user: User | None, pairs: Sequence[tuple[Submission, Work]]
) -> list[Submission]:
    """Make each submission, new or earlier, consist of its work. Return those that changed."""
    history_of = histories((work.image_id for _, work in pairs), user)
    new = [submission for submission, _ in pairs if submission.pk is None]
    changed = new.copy()
    for submission, work in pairs:
        submission.shown |= {str(tag_id): source for tag_id, source in work.shown.items()}
        submission.active_ms = max(submission.active_ms, work.active_ms)
        if submission.pk is None:
            continue
        # An import that is repeated writes nothing.
        if user or work.answers != history_of[work.image_id].current():
            submission.updated_at = timezone.now()
            submission.save()
            changed.append(submission)
    Submission.objects.bulk_create(new)

    fallback = Source.API if user else Source.IMPORTED
    added: list[Answer] = []
    for submission, work in pairs:
        added += _bind_answers(submission, work, history_of[work.image_id], fallback)
    Answer.objects.bulk_create(added)
    return changed


def _bind_answers(
    submission: Submission, work: Work, history: History, fallback: Source
) -> list[Answer]:
    """Point the submission at the stored rows that it keeps, and return the rows it still needs."""
    drafted = history.current()
    answers = drafted if work.answers is None else work.answers
    kept = {entry.id for tag, entry in history.newest().items() if answers.get(tag) == entry.value}
    bound = {entry.id for entry in history if entry.submission_id}
    if bound - kept:
        Answer.objects.filter(pk__in=bound - kept).update(submission=None)
    if kept - bound:
        Answer.objects.filter(pk__in=kept - bound).update(submission=submission)
    return [
        Answer(
            image_id=work.image_id,
            user_id=submission.user_id,
            tag_id=tag,
            value=answers.get(tag),
            source=work.shown.get(tag, fallback),
            submission_id=submission.pk if tag in answers else None,
            created_at=submission.updated_at,
        )
        for tag in drafted | answers
        if answers.get(tag) != drafted.get(tag)
    ]
