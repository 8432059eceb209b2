from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from tagloom.jobs.services import enqueue
from tagloom.projects import policy
from tagloom.projects.models import LogEntry, Project, Role
from tagloom.suggestions.models import LwtpSettings
from tagloom.suggestions.training import preannotate
from tagloom.users.models import User

LWTP_FIELDS = (
    "preprocessing",
    "metric_learning",
    "tag_distance",
    "local_weights",
    "neighbours",
    "cosegmented",
    "reference_project",
    "reference_url",
    "reference_token",
)


@transaction.atomic
def change_lwtp_settings(project: Project, user: User, **changes: Any) -> LwtpSettings:
    settings = LwtpSettings.of(project)
    if reference := changes.get("reference_project"):
        if not policy.reachable(
            user, Project.objects.filter(pk=reference.pk), Role.REVIEWER
        ).exists():
            raise ValidationError("A reference must be a project that you review or manage.")
        settings.chosen_by = user
    # A stored token is never shown again, and never sent to an address that it was not given for.
    same_server = changes.get("reference_url", settings.reference_url) == settings.reference_url
    kept_token = settings.reference_token if same_server else ""
    changes["reference_token"] = changes.get("reference_token") or kept_token
    for field, value in changes.items():
        setattr(settings, field, value)
    if settings.reference_project_id and settings.reference_url:
        raise ValidationError("Choose a reference project or a reference server, not both.")
    if settings.reference_project_id == project.pk:
        raise ValidationError("A project cannot be its own reference.")
    if settings.reference_url and not settings.reference_token:
        raise ValidationError("A reference server needs the token of one of its reviewers.")
    settings.full_clean(exclude=["chosen_by"])
    settings.save()
    LogEntry.add(project.pk, user, "Changed LWTP's steps")
    enqueue(preannotate, project.pk)
    return settings
