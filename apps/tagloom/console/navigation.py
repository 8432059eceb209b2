from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.users.models import User

PROJECT_LINKS = (
    ("Overview", "dashboard", "admin:overview"),
    ("Import", "upload", "admin:import"),
    ("Images", "photo_library", "admin:images"),
    ("Tags", "sell", "admin:tags"),
    ("People", "group", "admin:people"),
    ("Settings", "settings", "admin:settings"),
    ("LWTP", "tune", "admin:lwtp"),
    ("Tag images", "draw", "workspace"),
)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    user = request.user
    if not isinstance(user, User):
        return []

    def item(title: str, icon: str, route: str, *parts: str) -> dict[str, Any]:
        link = reverse(route, args=parts)
        return {"title": title, "icon": icon, "link": link, "active": link == request.path}

    general = [item("Projects", "folder", "admin:index")]
    if user.is_superuser:
        general.append(item("Accounts", "person", "admin:users_user_changelist"))
    groups: list[dict[str, Any]] = [{"items": general}]

    slug = request.resolver_match and request.resolver_match.kwargs.get("slug")
    for project in policy.reachable(user, Project.objects.filter(slug=slug), Role.MANAGER):
        items = [item(*link, project.slug) for link in PROJECT_LINKS]
        groups.append({"title": project.name, "separator": True, "items": items})
    return groups
