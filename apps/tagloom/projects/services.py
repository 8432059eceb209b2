"""A project's own life: created, changed, put in the bin and taken out."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from tagloom.core.signals import send_on_commit
from tagloom.core.validation import require
from tagloom.projects.models import LogEntry, Membership, Project, Revision, Role
from tagloom.projects.signals import project_changed, results_outdated
from tagloom.users.models import User

# A change to one of these changes what the same answers amount to.
COUNTING_RULES = {"overlap", "adaptive", "certainty", "consensus"}


def free_slug(name: str) -> str:
    slug = stem = slugify(name)[:40] or "project"
    number = 1
    while Project.with_deleted.filter(slug=slug).exists():
        number += 1
        slug = f"{stem}-{number}"
    return slug


@transaction.atomic
def create_project(project: Project, manager: User | None = None) -> Project:
    project.slug = project.slug or free_slug(project.name)
    project.full_clean()
    project.save()
    Revision.objects.create(project=project)
    if manager:
        Membership.objects.create(project=project, user=manager, role=Role.MANAGER)
    LogEntry.add(project.pk, manager, "Created the project")
    return project


@transaction.atomic
def change_project(project: Project, by: User | None = None, **changes: Any) -> None:
    revision, stored = Revision.lock(project.pk), Project.objects.get(pk=project.pk)
    changes = {field: value for field, value in changes.items() if value != getattr(stored, field)}
    if not changes:
        return
    if changes.get("encoder_folder"):
        require(not by or by.is_superuser, "Only an administrator may name a folder on the server.")
    for field, value in changes.items():
        setattr(project, field, value)
    project.full_clean()
    project.save(update_fields=list(changes))
    revision.advance("rules")
    revision.advance("training")  # open workspaces follow a change of method
    told = (
        field if field == "guidelines" else f"{field} to “{value}”"
        for field, value in changes.items()
    )
    LogEntry.add(project.pk, by, f"Changed {', '.join(told)}")
    if COUNTING_RULES & changes.keys():
        results_outdated.send(None, project_id=project.pk)
    send_on_commit(project_changed, project_id=project.pk)


@transaction.atomic
def delete_project(project: Project, by: User | None) -> None:
    """Put it in the bin, where nobody reaches it."""
    Project.objects.filter(pk=project.pk).update(deleted_at=timezone.now())
    LogEntry.add(project.pk, by, "Deleted the project")
