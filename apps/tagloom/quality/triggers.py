"""When people's work is checked, and when the votes are weighed again."""

from typing import Any

from django.dispatch import receiver

from tagloom.annotations.models import Submission, Weighing
from tagloom.annotations.rules import rules_at
from tagloom.annotations.signals import work_submitted
from tagloom.jobs.services import enqueue_rested
from tagloom.projects.models import Revision
from tagloom.projects.signals import project_changed, results_outdated
from tagloom.quality.screening import KNOWN, screen, suspects
from tagloom.quality.weighing import weigh

# New submissions. The upper bound keeps a newcomer to a large project from waiting long.
ENOUGH_SHARE, ENOUGH_AT_LEAST, ENOUGH_AT_MOST = 0.1, 10, 200


@receiver(work_submitted)
def check_work(revision: Revision, submission: Submission, **_: Any) -> None:
    gold = submission.purpose in KNOWN
    if gold and submission.user:
        screen(revision.pk, submission.user)
    rules = rules_at(revision)
    enough = min(max(ENOUGH_SHARE * rules.weighed_at, ENOUGH_AT_LEAST), ENOUGH_AT_MOST)
    if (gold or rules.project.overlap > 1) and revision.submissions - rules.weighed_at >= enough:
        enqueue_rested(weigh, revision.pk)


@receiver([results_outdated, project_changed])
def weigh_again(project_id: int, **_: Any) -> None:
    """Or excluded votes and withdrawn gold would live on in other people's weights and records."""
    if Weighing.objects.filter(project=project_id).exists() or suspects(project_id):
        enqueue_rested(weigh, project_id)
