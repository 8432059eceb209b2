"""Each person's votes on an image, read from their answers and from what they were shown."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from tagloom.annotations.models import Answer, Decision, Purpose, Submission
from tagloom.core.sql import prepared, uninterpreted
from tagloom.engine.consensus import Vote
from tagloom.projects.tag_rules import TagRules, TagValues


@dataclass(slots=True)
class Ballot:
    """One submission, or one person's swept answers. It is in terms of today's tags."""

    user_id: int | None
    submission: Any = None  # a row of `SUBMISSION_FIELDS`
    answers: TagValues = field(default_factory=dict)
    shown: frozenset[int] = frozenset()
    odds: dict[int, float] = field(default_factory=dict)  # the model's, for the shown tags
    answer_ids: dict[int, int] = field(default_factory=dict)  # which tell what is newest

    def vote(self, tag_id: int) -> Vote | None:
        if (answer := self.answers.get(tag_id)) is not None:
            asked = tag_id in self.shown or not self.submission
            return (Vote.YES if asked else Vote.TYPED) if answer else Vote.NO
        if tag_id in self.shown:
            return Vote.PASSED
        # A tag that did not exist yet cannot have been missed.
        return Vote.UNSEEN if self.submission and tag_id <= self.submission.newest_tag_id else None

    @property
    def yeses(self) -> set[int]:
        return {tag_id for tag_id, value in self.answers.items() if value}

    @property
    def purpose(self) -> str:
        return str(self.submission.purpose if self.submission else Purpose.WORK)

    @property
    def is_vote(self) -> bool:
        """Whether it is meant for the results."""
        return self.purpose == Purpose.WORK and not (self.submission and self.submission.surplus)


def model_odds(tag_id: int, ballots: Iterable[Ballot]) -> float | None:
    """What the model said of a tag before anyone had answered it, if it was shown by then."""
    for ballot in ballots:
        if tag_id in ballot.odds or tag_id in ballot.answers:
            return ballot.odds.get(tag_id)
    return None


SUBMISSION_FIELDS = (
    *("id", "image_id", "user_id", "purpose", "surplus"),
    *("imported", "superseded", "newest_tag_id", "shown", "odds"),
)


@prepared
def _submissions(image_ids: Collection[int]) -> QuerySet[Submission, Any]:
    rows = Submission.objects.filter(image__in=image_ids).order_by("pk")
    return rows.values_list(*SUBMISSION_FIELDS, named=True)


@prepared
def _answers(image_ids: Collection[int]) -> QuerySet[Answer, tuple[Any, ...]]:
    rows = Answer.objects.handed_in().filter(image__in=image_ids).order_by("pk")
    return rows.values_list(
        "pk", "image", "user", "tag", uninterpreted("value"), "submission", "sweep"
    )


def read_ballots(image_ids: Collection[int], tags: TagRules) -> defaultdict[int, list[Ballot]]:
    """All that has been handed in for each image, whether it counts or not."""
    ballots: dict[tuple[int, int | None, bool], Ballot] = {}
    for row in _submissions(image_ids):
        shown = frozenset(map(int, row.shown))
        if tags.replaced:
            shown = frozenset(filter(None, map(tags.standing_for, shown)))
        odds = {int(tag): value for tag, value in row.odds.items()}
        ballots[row.image_id, row.user_id, True] = Ballot(row.user_id, row, shown=shown, odds=odds)
    merged = set(tags.replaced.values())
    for answer_id, image_id, user_id, tag_id, yes, submission_id, sweep_id in _answers(image_ids):
        if tags.replaced and not (tag_id := tags.standing_for(tag_id)):
            continue
        ballot = ballots.get((image_id, user_id, True))
        # A swept answer joins the person's submission only if that counts as much as it does.
        if not ballot or (sweep_id and not (ballot.is_vote and (user_id or submission_id))):
            ballot = ballots.setdefault((image_id, user_id, False), Ballot(user_id))
        ballot.answers[tag_id] = bool(yes or (tag_id in merged and ballot.answers.get(tag_id)))
        ballot.answer_ids[tag_id] = answer_id
    found = defaultdict(list)
    for (image_id, *_), ballot in ballots.items():
        ballot.answers = tags.implied(ballot.answers)
        found[image_id].append(ballot)
    return found


@prepared
def _decisions(image_ids: Collection[int]) -> QuerySet[Decision, tuple[int, int, bool]]:
    standing = Decision.objects.filter(image__in=image_ids, withdrawn_at=None)
    return standing.order_by("pk").values_list("image", "tag", "value")


def read_decisions(image_ids: Collection[int], tags: TagRules) -> defaultdict[int, TagValues]:
    """Each image's decisions that stand, the newest last."""
    found: defaultdict[int, TagValues] = defaultdict(dict)
    for image_id, decided, value in _decisions(image_ids):
        if tag_id := tags.standing_for(decided):
            found[image_id].pop(tag_id, None)
            found[image_id][tag_id] = value
    return found
