from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from tagloom.core.signals import send_on_commit
from tagloom.projects.models import Invitation, Membership, Project, Revision, Role
from tagloom.projects.signals import project_changed
from tagloom.users.models import User


@transaction.atomic
def create_project(project: Project, manager: User | None = None) -> Project:
    project.full_clean()
    project.save()
    Revision.objects.create(project=project)
    if manager:
        set_role(project, manager, Role.MANAGER)
    return project


@transaction.atomic
def change_project(project: Project, **changes: Any) -> None:
    for field, value in changes.items():
        setattr(project, field, value)
    project.full_clean()
    project.save(update_fields=list(changes))
    Revision.lock(project.pk).advance("training")  # open workspaces follow a change of method
    send_on_commit(project_changed, project_id=project.pk)


@transaction.atomic
def set_role(project: Project, user: User, role: Role) -> Membership:
    if role != Role.MANAGER:
        _leave_management(project, user)
    return Membership.objects.update_or_create({"role": role}, project=project, user=user)[0]


@transaction.atomic
def remove_member(project: Project, user: User) -> None:
    """End the person's access. Their work stays."""
    _leave_management(project, user)
    project.memberships.filter(user=user).delete()


def _leave_management(project: Project, user: User) -> None:
    Revision.lock(project.pk)
    managers = project.memberships.filter(role=Role.MANAGER).values_list("user", flat=True)
    if list(managers) == [user.pk] and not user.is_superuser:
        raise ValidationError(f"{user} is the project's only manager. Appoint another one first.")
    if not user.is_superuser:
        # They still know the links that they made, and could let themselves back in.
        project.invitations.filter(created_by=user).delete()


def invite(project: Project, role: Role, created_by: User, days: int) -> str:
    expires_at = timezone.now() + timedelta(days=days)
    return Invitation.issue(
        project=project, role=role, created_by=created_by, expires_at=expires_at
    )


def revoke_invitation(project: Project, invitation_id: int) -> None:
    project.invitations.filter(pk=invitation_id).delete()


def open_invitation(secret: str) -> Invitation | None:
    return Invitation.matching(secret).filter(expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Join the project. An invitation never lowers a role."""
    current = invitation.project.memberships.filter(user=user).first()
    if current is None or not Role(current.role).includes(Role(invitation.role)):
        set_role(invitation.project, user, Role(invitation.role))
