"""Pause a person, exclude their votes, or take either back."""

from django.db import transaction
from django.utils import timezone

from tagloom.annotations.models import Restriction, Standing
from tagloom.annotations.rules import rules_at
from tagloom.projects.models import LogEntry, Revision
from tagloom.projects.signals import results_outdated
from tagloom.quality.models import Skill
from tagloom.users.models import User

VERBS = {Standing.ACTIVE: "Reinstated", Standing.PAUSED: "Paused", Standing.EXCLUDED: "Excluded"}


@transaction.atomic
def set_standing(
    project_id: int, user: User, standing: Standing, by: User | None, reason: str = ""
) -> None:
    revision = Revision.lock(project_id)
    rules = rules_at(revision)
    state = {"standing": standing, "reason": reason, "changed_at": timezone.now()}
    Restriction.objects.update_or_create(state, project_id=project_id, user=user)
    if standing == Standing.ACTIVE:  # the manager has judged the evidence
        Skill.objects.filter(project=project_id, user=user).update(habit="", record={})
    revision.advance("rules")
    LogEntry.add(project_id, by, VERBS[standing] + (f" ({reason})" if reason else ""), user)
    if rules.is_excluded(user.pk) != (standing == Standing.EXCLUDED) or rules.project.adaptive:
        results_outdated.send(None, project_id=project_id, user_id=user.pk)
