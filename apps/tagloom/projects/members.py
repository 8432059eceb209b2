"""Who belongs to a project, and the links that let more people in."""

import secrets
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tagloom.core.validation import require
from tagloom.projects.models import (
    Entrant,
    Invitation,
    LogEntry,
    Membership,
    Project,
    Revision,
    Role,
    Status,
)
from tagloom.users.models import User
from tagloom.users.services import create_user

# The log's words for a loss of rights. Older links look for them there.
REMOVED, DEMOTED = "Removed", "Lowered the role of"


@transaction.atomic
def set_role(project: Project, user: User, role: Role, by: User | None = None) -> Membership:
    if role != Role.MANAGER:
        _leave_management(project, user)
    if (current := _role_of(project, user)) and not role.includes(current):
        LogEntry.add(project.pk, by, DEMOTED, user)
    LogEntry.add(project.pk, by, f"Gave the role of {role} to", user)
    return Membership.objects.update_or_create({"role": role}, project=project, user=user)[0]


@transaction.atomic
def remove_member(project: Project, user: User, by: User | None = None) -> None:
    """End the person's access. Their work stays."""
    _leave_management(project, user)
    project.memberships.filter(user=user).delete()
    LogEntry.add(project.pk, by, REMOVED, user)


def _role_of(project: Project, user: User) -> Role | None:
    membership = project.memberships.filter(user=user).first()
    return Role(membership.role) if membership else None


def _leave_management(project: Project, user: User) -> None:
    Revision.lock(project.pk)
    managers = project.memberships.filter(role=Role.MANAGER, user__is_active=True)
    if list(managers.values_list("user", flat=True)) == [user.pk] and not user.is_superuser:
        raise ValidationError(f"{user} is the project's only manager. Appoint another one first.")
    if not user.is_superuser:
        # They still know the links that they made, and could let themselves back in.
        project.invitations.filter(created_by=user).update(expires_at=timezone.now())


@transaction.atomic
def invite(project: Project, by: User, days: int, **terms: Any) -> Invitation:
    expires_at = timezone.now() + timedelta(days=days)
    invitation = Invitation(project=project, created_by=by, expires_at=expires_at, **terms)
    if invitation.public:
        require(invitation.role == Role.ANNOTATOR, "A public link can only make annotators.")
        require(invitation.consent.strip(), "A public link needs a consent text.")
    invitation.full_clean(exclude=["digest"])
    invitation.renew()
    kind = "a public link" if invitation.public else f"an invitation for {invitation.role}s"
    LogEntry.add(project.pk, by, f"Created {kind}")
    return invitation


@transaction.atomic
def revoke_invitation(project: Project, invitation_id: int, by: User | None = None) -> None:
    if project.invitations.filter(pk=invitation_id).update(expires_at=timezone.now()):
        LogEntry.add(project.pk, by, "Revoked a link")


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.matching(secret).filter(project__deleted_at=None).first()


def open_invitations(project: Project) -> QuerySet[Invitation]:
    """A link is good only while its maker could make it again."""
    managers = project.memberships.filter(role=Role.MANAGER).values("user")
    return project.invitations.filter(
        Q(created_by__in=managers) | Q(created_by__is_superuser=True),
        created_by__is_active=True,
        expires_at__gt=timezone.now(),
    )


def is_open(invitation: Invitation) -> bool:
    return open_invitations(invitation.project).filter(pk=invitation.pk).exists()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Join the project. An invitation never lowers a role."""
    Revision.lock(invitation.project_id)
    current = _role_of(invitation.project, user)
    if current is None or not current.includes(Role(invitation.role)):
        _require_no_loss_since(invitation, user)
        set_role(invitation.project, user, Role(invitation.role))


def _require_no_loss_since(invitation: Invitation, user: User) -> None:
    losses = invitation.project.log.filter(about=user, text__in=[REMOVED, DEMOTED])
    require(
        not losses.filter(created_at__gte=invitation.created_at).exists(),
        _("Your part in the project has changed since this link was made. Ask for a new one."),
    )


@transaction.atomic
def enter(invitation: Invitation, user: User | None, **origin: str) -> Entrant:
    """Let in someone who has given consent, with a new account unless they have one.

    A participant id is no secret, so it never leads to an account that exists.
    """
    project = invitation.project
    Revision.lock(project.pk)
    require(project.status == Status.OPEN, _("This project is not taking work just now."))
    named = origin.get("participant_id")
    known = project.entrants.filter(participant_id=named).first() if named else None
    if known and not known.completed_at:
        raise ValidationError(
            _(
                "This participant has already started in another browser. Go on there, or ask "
                "the project's manager for your personal link."
            )
        )
    if known or (user and project.entrants.filter(user=user)):
        raise ValidationError(_("You have already taken part in this project."))
    if user:
        _require_no_loss_since(invitation, user)
    require(invitation.entrants.count() < invitation.most_people, _("All the places are taken."))
    require(project.images.filter(finished=False).exists(), _("This project has no work left."))
    user = user or create_user(f"guest-{secrets.token_hex(5)}")
    Membership.objects.get_or_create(project=project, user=user)
    return Entrant.issue(project=project, user=user, invitation=invitation, **origin)


def has_personal_link(entrant: Entrant) -> bool:
    """The link signs its holder in, so the account must be good for this one project alone."""
    user = entrant.user
    memberships = list(user.memberships.values_list("project", "role"))
    is_guest = user.username.startswith("guest-") and not user.has_usable_password()
    only_here = memberships == [(entrant.project_id, Role.ANNOTATOR)]
    return is_guest and only_here and user.is_active and not user.is_superuser


@transaction.atomic
def renew_personal_link(entrant: Entrant, by: User) -> None:
    require(has_personal_link(entrant), f"{entrant.user} has an account of their own.")
    entrant.renew()
    if by != entrant.user:
        LogEntry.add(entrant.project_id, by, "Made a personal link for", entrant.user)
