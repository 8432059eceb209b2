"""Each person's work, time and skill, for the manager and for payment."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from django.db.models import Count, Sum

from tagloom.annotations.credits import TOTALS
from tagloom.annotations.models import Credit, Restriction, Standing, Submission, Sweep
from tagloom.projects.models import Project
from tagloom.quality.models import Skill
from tagloom.users.models import User


@dataclass
class Person:
    username: str
    role: str = ""  # empty for someone who is no longer a member
    standing: str = Standing.ACTIVE.value
    reason: str = ""
    submitted: int = 0  # everything, with gold and audits
    surplus: int = 0  # of those: what came after the image's places were taken
    swept_pages: int = 0
    active_seconds: int = 0
    sensitivity: float | None = None
    specificity: float | None = None
    agreement: float | None = None
    practice_score: float | None = None
    habit: str = ""
    participant_id: str = ""
    study_id: str = ""
    session_id: str = ""
    completed_at: datetime | None = None
    record: dict[str, int] = field(default_factory=dict)


def everyone(project: Project) -> set[int]:
    """The ids of the members, and of all who have left work behind."""
    tables: list[Any] = [Submission.objects, Sweep.objects, Credit.objects, project.memberships]
    ids = (
        rows.filter(project=project).values_list("user", flat=True).distinct() for rows in tables
    )
    return set().union(*ids) - {None}


def people(project: Project, user_ids: Collection[int], *, work: bool = True) -> dict[int, Person]:
    """By user id, in order of name. Adding up their `work` is the slow part."""
    users = User.objects.filter(pk__in=user_ids).order_by("username")
    found = {pk: Person(name) for pk, name in users.values_list("pk", "username")}
    theirs = {"project": project, "user__in": user_ids}
    skill = "sensitivity", "specificity", "agreement", "practice_score", "habit", "record"
    origin = "participant_id", "study_id", "session_id", "completed_at"
    tables: list[Any] = [
        project.memberships.filter(**theirs).values("user", "role"),
        Restriction.objects.filter(**theirs).values("user", "standing", "reason"),
        Skill.objects.filter(**theirs).values("user", *skill),
        project.entrants.filter(**theirs).values("user", *origin),
    ]
    if work:
        sweeps = Sweep.objects.filter(**theirs).values("user")
        tables += [
            Submission.objects.filter(**theirs).values("user").annotate(**TOTALS),
            Credit.objects.filter(**theirs).values("user", *TOTALS),
            sweeps.annotate(swept_pages=Count("pk"), active_ms=Sum("active_ms")),
        ]
    for table in tables:
        for row in table:
            person = found[row.pop("user")]
            person.submitted += row.pop("submitted", 0)
            person.surplus += row.pop("surplus", 0)
            person.active_seconds += round(row.pop("active_ms", 0) / 1000)
            vars(person).update(row)
    return found


def work_table(project: Project) -> list[list[object]]:
    columns = [each.name for each in fields(Person) if each.name != "record"]
    rows = people(project, everyone(project)).values()
    return [list(columns), *([getattr(row, column) for column in columns] for row in rows)]
