"""Which galleries are handed out first, and to whom."""

from collections.abc import Collection

from django.db import transaction

from tagloom.core.validation import require
from tagloom.galleries.models import Assignment, Gallery
from tagloom.projects.models import LogEntry, Membership, Revision
from tagloom.users.models import User


@transaction.atomic
def plan_gallery(
    gallery: Gallery,
    by: User | None,
    priority: int | None = None,
    assignees: Collection[str] | None = None,
) -> None:
    revision = Revision.lock(gallery.project_id)
    if priority is not None:
        gallery.priority = priority
        gallery.save(update_fields=["priority"])
    if assignees is not None:
        members = Membership.objects.filter(project=revision.pk, user__username__in=assignees)
        found = dict(members.values_list("user__username", "user"))
        for name in assignees:
            require(name in found, f"“{name}” is not a member of the project.")
        gallery.assignments.all().delete()
        Assignment.objects.bulk_create(
            Assignment(gallery=gallery, user_id=user_id) for user_id in found.values()
        )
    revision.advance("rules")
    LogEntry.add(revision.pk, by, f"Changed the priority or the people of the gallery “{gallery}”")


@transaction.atomic
def end_assignments(project_id: int, user: User) -> None:
    Revision.lock(project_id).advance("rules")
    Assignment.objects.filter(gallery__project=project_id, user=user).delete()
