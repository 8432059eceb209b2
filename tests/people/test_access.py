"""Every address against every kind of visitor. A new address fails here until it is listed."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from tagloom.projects.models import Role
from tagloom.projects.services import invite
from tagloom.users.services import create_user
from tests.support.data import make_member, make_project

# An outsider manages a project of their own, and has no part in this one.
VISITORS = ("stranger", "outsider", "annotator", "reviewer", "manager", "administrator")

# The method to try, and the first of the visitors who gets in.
RULES = {
    "healthz": ("get", "stranger"),
    "sign-in/": ("get", "stranger"),
    "": ("get", "outsider"),
    "account/": ("get", "outsider"),
    "account/password/": ("get", "outsider"),
    "account/tokens/<int:token_id>/revoke/": ("post", "outsider"),
    "projects/<slug:slug>/": ("get", "annotator"),
    "translations.js": ("get", "stranger"),
    "projects/<slug:slug>/sweep/": ("get", "annotator"),
    "projects/<slug:slug>/messages/": ("post", "annotator"),
    "images/<int:image_id>/display.jpg": ("get", "annotator"),
    "images/<int:image_id>/thumbnail.jpg": ("get", "annotator"),
    "api/v1/users/": ("post", "administrator"),
    "api/v1/projects/": ("get", "outsider"),
    "api/v1/projects/<slug:slug>/": ("patch", "manager"),
    "api/v1/projects/<slug:slug>/members/": ("post", "manager"),
    "api/v1/projects/<slug:slug>/tags/": ("get", "annotator"),
    "api/v1/projects/<slug:slug>/images/": ("get", "annotator"),
    "api/v1/projects/<slug:slug>/next/": ("post", "annotator"),
    "api/v1/projects/<slug:slug>/train/": ("post", "manager"),
    "api/v1/projects/<slug:slug>/similar/": ("post", "reviewer"),
    "api/v1/projects/<slug:slug>/lwtp/": ("get", "manager"),
    "api/v1/jobs/<int:job_id>/": ("get", "manager"),
    "api/v1/images/<int:image_id>/": ("get", "annotator"),
    "api/v1/images/<int:image_id>/suggest/": ("post", "annotator"),
    "api/v1/images/<int:image_id>/preannotations/": ("get", "annotator"),
    "api/v1/images/<int:image_id>/submit/": ("post", "annotator"),
    "api/v1/images/<int:image_id>/skip/": ("post", "annotator"),
    "admin/users/user/": ("get", "administrator"),
    "admin/users/user/add/": ("get", "administrator"),
    "admin/users/user/<path:object_id>/change/": ("get", "administrator"),
    "admin/users/user/<id>/password/": ("get", "administrator"),
} | {
    f"admin/project/<slug:slug>/{page}": (method, "manager")
    for method, pages in {
        "get": [
            "",
            "status/",
            "export.csv",
            "import/",
            "tags/",
            "tags/<int:tag_id>/",
            "people/",
            "images/",
            "images/<int:image_id>/",
            "lwtp/",
            "settings/",
        ],
        "post": [
            "train/",
            "flags/<int:flag_id>/resolve/",
            "import/pictures/",
            "import/finish/",
            "people/<int:member_id>/",
            "invitations/<int:invitation_id>/revoke/",
        ],
    }.items()
    for page in pages
}
# Opened by a secret or without a project, and tested elsewhere; or Django's own.
OTHERS = re.compile(r"setup/|join/|sign-out/|\^api/|admin/(?!project/)")


def routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def test_every_address_has_a_rule():
    unlisted = set(routes(get_resolver().url_patterns)) - RULES.keys()
    assert {route for route in unlisted if not OTHERS.match(route)} == set()


@pytest.mark.parametrize("visitor", VISITORS)
def test_each_visitor_gets_in_where_their_role_allows_and_nowhere_else(project, visitor):
    client, bystander = Client(), make_member(project, "bystander")
    if visitor == "outsider":
        client.force_login(make_member(make_project("other", 0), visitor, Role.MANAGER))
    elif visitor == "administrator":
        client.force_login(create_user(visitor, admin=True))
    elif visitor != "stranger":
        client.force_login(make_member(project, visitor, Role(visitor)))
    invite(project, Role.ANNOTATOR, bystander, days=1)
    parts = {
        "slug": project.slug,
        "image_id": project.images.first().pk,
        "job_id": project.jobs.first().pk,
        "tag_id": project.tags.first().pk,
        "member_id": project.memberships.first().pk,
        "invitation_id": project.invitations.get().pk,
        "object_id": bystander.pk,
        "id": bystander.pk,
        "token_id": 1,
        "flag_id": 1,
    }

    def gets_in(route, method):
        url = "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda part: str(parts[part[1]]), route)
        body = {"data": {}, "content_type": "application/json"} if method != "get" else {}
        response = getattr(client, method)(url, **body)
        sent_away = re.search("sign-in|login", response.get("Location", ""))
        return response.status_code not in (401, 403, 404) and not sent_away

    rank = VISITORS.index
    expected = {route: rank(visitor) >= rank(first) for route, (_, first) in RULES.items()}
    assert {route: gets_in(route, method) for route, (method, _) in RULES.items()} == expected


def test_lists_hold_only_ones_own_projects(project, manager, client):
    make_project("secret", 1)
    client.force_login(manager.user)
    assert [row["slug"] for row in manager.get("projects/")["results"]] == ["zoo"]
    for url in ("/", "/admin/"):
        text = client.get(url).text
        assert "Zoo" in text
        assert "Secret" not in text


def test_ids_from_another_project_do_not_work_under_ones_own(project, manager, client):
    other = make_project("other", 1)
    member = make_member(other, "eve").memberships.get()
    invite(other, Role.ANNOTATOR, member.user, days=1)
    client.force_login(manager.user)
    assert client.get(f"/admin/project/zoo/tags/{other.tags.first().pk}/").status_code == 404
    assert client.post(f"/admin/project/zoo/people/{member.pk}/", {"remove": ""}).status_code == 404
    client.post(f"/admin/project/zoo/invitations/{other.invitations.get().pk}/revoke/")
    assert other.invitations.exists()


def test_a_session_cannot_write_through_the_api_without_the_csrf_token(project, ann):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ann.user)
    assert client.post("/api/v1/projects/zoo/next/").status_code == 403
