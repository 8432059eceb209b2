"""What a reviewer should look at."""

from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, QuerySet

from tagloom.annotations.ballots import read_ballots
from tagloom.annotations.counting import counting_ballots
from tagloom.annotations.flags import open_flags
from tagloom.annotations.models import Decision, Flag, ResultingTag
from tagloom.annotations.results import names_with, results_of
from tagloom.annotations.rules import rules_at
from tagloom.engine.consensus import YESES, Vote
from tagloom.galleries.models import Image
from tagloom.projects.models import Revision
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.quality.models import Suspicion
from tagloom.users.models import User


class Queue(models.TextChoices):
    DISPUTED = "disputed"
    FLAGGED = "flagged"
    WRONG = "wrong"  # in the model's opinion
    MISSING = "missing"


@dataclass
class Case:
    image: Image
    tag: str | None = None
    present: bool | None = None  # as the results stand
    probability: float | None = None  # that the tag is there: the votes', or the model's
    flag: int | None = None
    comment: str = ""
    tags: list[str] = field(default_factory=list)
    votes: list[dict[str, str]] = field(default_factory=list)


def waiting(project_id: int, queue: str) -> QuerySet[Any]:
    if queue == Queue.FLAGGED:
        return open_flags(project_id).order_by("pk")
    if queue == Queue.DISPUTED:
        ours = Image.objects.filter(pk=OuterRef("image"), project=project_id, finished=True)
        return ResultingTag.objects.filter(Exists(ours), disputed=True).order_by("image", "tag")
    pair = {"image": OuterRef("image"), "tag": OuterRef("tag")}
    is_present = Exists(ResultingTag.objects.filter(**pair, present=True))
    return Suspicion.objects.filter(
        ~Exists(Decision.objects.filter(**pair, withdrawn_at=None)),
        is_present if queue == Queue.WRONG else ~is_present,
        project=project_id,
        present=queue == Queue.WRONG,
        image__deleted_at=None,
        tag__retired=False,
        tag__merged_into=None,
    ).order_by("probability", "pk")


def cases(project_id: int, queue: str, start: int, count: int) -> list[Case]:
    rows = list(waiting(project_id, queue).prefetch_related("image")[start : start + count])
    image_ids = {row.image_id for row in rows}
    results, revision = results_of(image_ids), Revision.read(project_id)
    rules, vocabulary = rules_at(revision), vocabulary_at(revision)
    ballots = read_ballots(image_ids, vocabulary.rules)
    voters = {each.user_id or 0 for given in ballots.values() for each in given}
    names: dict[int | None, str] = dict(
        User.objects.filter(pk__in=voters).values_list("pk", "username")
    )
    found = []
    for row in rows:
        case = Case(row.image, tags=names_with(True, results[row.image_id], vocabulary))
        if isinstance(row, Flag):
            case.flag, case.comment = row.pk, f"{row.user}: {row.comment}"
        else:
            sure = row.probability if isinstance(row, Suspicion) else row.confidence
            case.tag, case.present = vocabulary.names_by_id[row.tag_id], bool(row.present)
            case.probability = round(sure if row.present else 1 - sure, 3)
            case.votes = [
                {"user": names.get(each.user_id, "imported"), "vote": _in_words(vote)}
                for each in counting_ballots(ballots[row.image_id], rules)
                if (vote := each.vote(row.tag_id)) is not None
            ]
        found.append(case)
    return found


def _in_words(vote: Vote) -> str:
    return "yes" if vote in YESES else vote.name.lower()
