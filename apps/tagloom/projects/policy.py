"""Who may see or do what. Every interface asks here, for querysets and for single objects.

What a person has no part in does not exist for them (404). Where they are a member but their
role is too low, they are told so (403).
"""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, OuterRef, QuerySet, Subquery, Value
from django.db.models.expressions import Combinable
from django.http import Http404

from tagloom.projects.models import Membership, Project, Role
from tagloom.users.models import User

Row = TypeVar("Row", bound=Model)


def _role(user: User, rows: QuerySet[Any]) -> Combinable:
    """The user's role in each row's project. Administrators manage every project."""
    if user.is_superuser:
        return Value(Role.MANAGER.value)
    project = OuterRef("pk" if rows.model is Project else "project_id")
    return Subquery(Membership.objects.filter(user=user, project=project).values("role"))


def reachable(user: User, rows: QuerySet[Row], needed: Role = Role.ANNOTATOR) -> QuerySet[Row]:
    """The projects, or rows of projects, in which the user has at least the needed role."""
    enough = [role for role in Role if role.includes(needed)]
    return rows.alias(own_role=_role(user, rows)).filter(own_role__in=enough)


def fetch(user: User, rows: QuerySet[Row], needed: Role = Role.ANNOTATOR) -> tuple[Row, Role]:
    """The one row of `rows` and the user's role in its project, if that role is enough."""
    for row in rows.annotate(own_role=_role(user, rows)):
        if row.own_role is None:
            break
        if not Role(row.own_role).includes(needed):
            raise PermissionDenied(f"Only a {needed} of the project may do this.")
        return row, Role(row.own_role)
    raise Http404(f"There is no such {rows.model._meta.verbose_name}, or you have no access to it.")


def fetch_project(user: User, slug: str, needed: Role = Role.ANNOTATOR) -> tuple[Project, Role]:
    return fetch(user, Project.objects.filter(slug=slug).select_related("revision"), needed)


def may_create_projects(user: User) -> bool:
    """Administrators and everyone who manages a project. It also opens the admin to them."""
    return user.is_superuser or user.memberships.filter(role=Role.MANAGER).exists()


def may_create_tags(project: Project, role: Role) -> bool:
    return project.open_vocabulary or role == Role.MANAGER


def sees_all_results(role: Role) -> bool:
    return role.includes(Role.REVIEWER)
