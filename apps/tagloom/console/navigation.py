from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.users.models import User

SECTIONS = {
    "": (
        ("Dashboard", "dashboard", "admin:overview"),
        ("Tag images", "draw", "workspace"),
        ("Review", "rule", "review"),
    ),
    "Data": (
        ("Import", "upload", "admin:import"),
        ("Images", "photo_library", "admin:images"),
        ("Galleries", "folder_open", "admin:galleries"),
        ("Tags", "sell", "admin:tags"),
        ("Export", "download", "admin:export"),
    ),
    "Crowd": (
        ("People", "group", "admin:people"),
        ("Quality", "verified", "admin:quality"),
        ("Studies", "science", "admin:studies"),
    ),
    "Project": (
        ("Settings", "settings", "admin:settings"),
        ("Models", "tune", "admin:models"),
        ("Webhooks", "webhook", "admin:webhooks"),
        ("Activity", "history", "admin:activity"),
    ),
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    user = request.user
    if not isinstance(user, User):
        return []

    def item(title: str, icon: str, route: str, *parts: str) -> dict[str, Any]:
        link = reverse(route, args=parts)
        has_pages = route not in ("admin:index", "admin:overview")
        active = request.path.startswith(link) if has_pages else request.path == link
        return {"title": title, "icon": icon, "link": link, "active": active}

    general = [item("Projects", "folder", "admin:index")]
    if user.is_superuser:
        general.append(item("Accounts", "person", "admin:users_user_changelist"))
    groups: list[dict[str, Any]] = [{"items": general}]

    slug = request.resolver_match and request.resolver_match.kwargs.get("slug")
    for project in policy.reachable(user, Project.objects.filter(slug=slug), Role.MANAGER):
        for title, links in SECTIONS.items():
            items = [item(*link, project.slug) for link in links]
            groups.append({"title": title or project.name, "separator": not title, "items": items})
    return groups
