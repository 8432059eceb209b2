"""Start a study, and lead each participant through its methods."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from tagloom.annotations.models import Answer, Submission, Sweep
from tagloom.core.caches import RevisionCache
from tagloom.core.sql import prepared
from tagloom.core.validation import require
from tagloom.projects.models import LogEntry, Project, Revision
from tagloom.studies.models import Block, Study
from tagloom.users.models import User

_running = RevisionCache[list[Study]](size=64)


def running_study(revision: Revision) -> Study | None:
    def read(_: object) -> list[Study]:
        return list(Study.objects.filter(project=revision.pk, closed_at=None))

    return next(iter(_running.get(revision.pk, revision.rules, read)), None)


@transaction.atomic
def start_study(
    project: Project, by: User | None, name: str, methods: Sequence[str], minutes: float
) -> Study:
    revision = Revision.lock(project.pk)
    require(not running_study(revision), "Another study is running. Close it first.")
    require(len(set(methods)) > 1, "A study compares at least two methods.")
    revision.advance("rules")
    LogEntry.add(project.pk, by, f"Started the study “{name}”")
    return project.studies.create(name=name, methods=sorted(set(methods)), minutes=minutes)


@transaction.atomic
def close_study(study: Study, by: User | None) -> None:
    Revision.lock(study.project_id).advance("rules")
    study.closed_at = study.closed_at or timezone.now()
    study.save()
    LogEntry.add(study.project_id, by, f"Closed the study “{study}”")


@prepared
def _blocks(study_id: int, user_id: int) -> QuerySet[Block]:
    return Block.objects.filter(study=study_id, user=user_id).order_by("position")


def current_block(revision: Revision, user: User) -> Block | None:
    """None outside a study, and once the person is through. A newcomer is enrolled."""
    study = running_study(revision)
    if study is None:
        return None
    blocks = _blocks(study.pk, user.pk) or _enrol(study, user)
    block = next((each for each in blocks if each.ended_at is None), None)
    if block:
        block.study = study
    return block


@transaction.atomic
def _enrol(study: Study, user: User) -> list[Block]:
    order = random.sample(study.methods, len(study.methods))
    blocks = [Block(study=study, user=user, position=n, method=m) for n, m in enumerate(order)]
    blocks[0].started_at = timezone.now()
    Block.objects.bulk_create(blocks, ignore_conflicts=True)
    return _blocks(study.pk, user.pk)


def _work(block: Block) -> tuple[QuerySet[Submission], QuerySet[Sweep]]:
    since: dict[str, Any] = {
        "project": block.study.project_id,
        "user": block.user_id,
        "created_at__gte": block.started_at,
    }
    return Submission.objects.filter(**since), Sweep.objects.filter(**since)


def active_ms(block: Block) -> int:
    return sum(rows.aggregate(ms=Sum("active_ms", default=0))["ms"] for rows in _work(block))


def is_over(block: Block) -> bool:
    return active_ms(block) >= 60_000 * block.study.minutes


@transaction.atomic
def end_block(block: Block, ratings: Mapping[str, int]) -> None:
    Revision.lock(block.study.project_id)
    submissions, sweeps = _work(block)
    answers = Answer.objects.filter(Q(submission__in=submissions) | Q(sweep__in=sweeps))
    yeses = answers.filter(value=True).values("tag").annotate(count=Count("pk"))
    own, now = Block.objects.filter(study=block.study_id, user=block.user_id), timezone.now()
    if own.filter(pk=block.pk, ended_at=None).update(
        ended_at=now,
        ratings=dict(ratings),
        active_ms=active_ms(block),
        yeses=list(yeses.values_list("tag__name", "count")),
        noes=answers.filter(value=False).count(),
    ):
        own.filter(position=block.position + 1).update(started_at=now)
