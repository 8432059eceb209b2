"""Who may see or do what. Every interface asks here, for querysets and for single objects.

What a person has no part in does not exist for them (404). Where they are a member but their
role is too low, they are told so (403).
"""

from typing import Any, Generic, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, OuterRef, QuerySet, Subquery, Value
from django.http import Http404

from tagloom.core.sql import prepared
from tagloom.projects.models import Membership, Project, Role
from tagloom.users.models import User

Row = TypeVar("Row", bound=Model)


def _role(rows: QuerySet[Any], user_id: int, admin: bool) -> Value | Subquery:
    """The user's role in each row's project. Administrators manage every project."""
    if admin:
        return Value(Role.MANAGER.value)
    project = OuterRef("pk" if rows.model is Project else "project_id")
    return Subquery(Membership.objects.filter(user=user_id, project=project).values("role"))


def reachable(user: User, rows: QuerySet[Row], needed: Role = Role.ANNOTATOR) -> QuerySet[Row]:
    """The projects, or rows of projects, in which the user has at least the needed role."""
    enough = [role for role in Role if role.includes(needed)]
    return rows.alias(own_role=_role(rows, user.pk, user.is_superuser)).filter(own_role__in=enough)


class Fetcher(Generic[Row]):
    """Gets a row by a unique field, with the user's role in its project, if that role is enough."""

    def __init__(self, rows: QuerySet[Row], field: str = "pk") -> None:
        @prepared
        def with_role(key: int | str, user_id: int, *, admin: bool) -> QuerySet[Any]:
            return rows.filter(**{field: key}).annotate(own_role=_role(rows, user_id, admin))

        self.with_role = with_role
        self.noun = rows.model._meta.verbose_name

    def __call__(
        self, user: User, key: int | str, needed: Role = Role.ANNOTATOR
    ) -> tuple[Row, Role]:
        found = self.with_role(key, user.pk, admin=user.is_superuser)
        if not found or found[0].own_role is None:
            raise Http404(f"There is no such {self.noun}, or you have no access to it.")
        role = Role(found[0].own_role)
        if not role.includes(needed):
            raise PermissionDenied(f"Only a {needed} of the project may do this.")
        return found[0], role


fetch_project = Fetcher(Project.objects.select_related("revision"), "slug")


def may_create_projects(user: User) -> bool:
    """Administrators and everyone who manages a project. It also opens the admin to them."""
    return user.is_superuser or user.memberships.filter(role=Role.MANAGER).exists()


def may_create_tags(project: Project, role: Role) -> bool:
    return project.open_vocabulary or role == Role.MANAGER


def sees_all_results(role: Role) -> bool:
    return role.includes(Role.REVIEWER)
