"""Who may see or do what. Every interface asks here, for querysets and for single objects.

What a person has no part in does not exist for them (404). Where they are a member but their
role is too low, they are told so (403). A token can narrow its owner's rights, never widen them.
"""

from collections.abc import Collection, Sequence
from typing import Any, Generic, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import F, Model, OuterRef, QuerySet, Subquery, Value
from django.http import Http404

from tagloom.core.sql import prepared
from tagloom.projects.models import Membership, Project, Role
from tagloom.users.models import Scope, User

Row = TypeVar("Row", bound=Model)


def _with_role(rows: QuerySet[Any], user_id: int, admin: bool) -> QuerySet[Any]:
    """Add the user's role in each row's project. Administrators manage every project."""
    of_project = rows.model is Project
    own = Membership.objects.filter(
        user=user_id, project=OuterRef("pk" if of_project else "project_id")
    )
    if not of_project:
        rows = rows.filter(project__deleted_at=None)
    annotated: QuerySet[Any] = rows.annotate(
        own_role=Value(Role.MANAGER.value) if admin else Subquery(own.values("role")),
        own_slug=F("slug" if of_project else "project__slug"),
    )
    return annotated


def _limits(user: User) -> tuple[Role, str]:
    """The highest role that the user's token allows, and the one project if it names any."""
    token = user.token
    if token is None:
        return Role.MANAGER, ""
    return Role.ANNOTATOR if token.scope == Scope.ANNOTATE else Role.MANAGER, token.project


def reachable(user: User, rows: QuerySet[Row], needed: Role = Role.ANNOTATOR) -> QuerySet[Row]:
    """The projects, or rows of projects, in which the user has at least the needed role."""
    highest, only = _limits(user)
    enough = [role for role in Role if role.includes(needed) and highest.includes(needed)]
    found = _with_role(rows, user.pk, user.is_superuser).filter(own_role__in=enough)
    return found.filter(own_slug=only) if only else found


class Fetcher(Generic[Row]):
    """Gets a row by a unique field, with the user's role in its project, if that role is enough."""

    def __init__(self, rows: QuerySet[Row], field: str = "pk") -> None:
        @prepared
        def with_role(key: int | str, user_id: int, *, admin: bool) -> QuerySet[Any]:
            return _with_role(rows.filter(**{field: key}), user_id, admin)

        self.with_role = with_role
        self.noun = rows.model._meta.verbose_name

    def __call__(
        self, user: User, key: int | str, needed: Role = Role.ANNOTATOR
    ) -> tuple[Row, Role]:
        found = self.with_role(key, user.pk, admin=user.is_superuser)
        row = found[0] if found else None
        role = _usable(user, row.own_role, row.own_slug) if row else None
        if row is None or role is None:
            raise Http404(f"There is no such {self.noun}, or you have no access to it.")
        if not role.includes(needed):
            if Role(row.own_role).includes(needed):
                raise PermissionDenied("This token may only tag.")
            raise PermissionDenied(f"Only a {needed} of the project may do this.")
        return row, role


def _usable(user: User, role: str | None, slug: str) -> Role | None:
    """What the user's token leaves of their role in a project."""
    highest, only = _limits(user)
    if role is None or only not in ("", slug):
        return None
    return highest if Role(role).includes(highest) else Role(role)


@prepared
def _members(project_id: int, user_ids: Collection[int]) -> QuerySet[Membership, tuple[int, str]]:
    return Membership.objects.filter(project=project_id, user__in=user_ids).values_list(
        "user", "role"
    )


def roles_in(project: Project, users: Sequence[User]) -> list[Role | None]:
    """Each user's role, in one query."""
    roles = dict(_members(project.pk, [user.pk for user in users]))
    return [
        _usable(user, Role.MANAGER if user.is_superuser else roles.get(user.pk), project.slug)
        for user in users
    ]


fetch_project = Fetcher(Project.objects.select_related("revision"), "slug")
fetch_deleted_project = Fetcher(Project.with_deleted.exclude(deleted_at=None), "slug")


def may_create_projects(user: User) -> bool:
    """Administrators and everyone who manages a project. It also opens the admin to them."""
    manages = user.is_superuser or user.memberships.filter(role=Role.MANAGER).exists()
    return manages and not user.is_narrowed


def may_create_tags(project: Project, role: Role) -> bool:
    return project.open_vocabulary or role == Role.MANAGER


def sees_all_results(role: Role) -> bool:
    return role.includes(Role.REVIEWER)
