"""Every address and message against every kind of visitor. A new one fails until it is listed."""

import re
from pathlib import Path
from uuid import uuid4

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from tagloom.projects.members import invite
from tagloom.projects.models import Project, Role
from tagloom.users.services import create_user
from tagloom.workspace.desk import HANDLERS
from tests.support.campaign import full_campaign
from tests.support.data import make_member, make_project

VISITORS = ("stranger", "outsider", "annotator", "reviewer", "manager", "administrator")
# Opened by a secret and tested elsewhere, or Django's and the theme's own.
OTHERS = re.compile(r"setup/|sign-out/|\^api/|admin/(?!$|project|bin/)")


def read_rules():
    for line in Path(__file__).with_name("access.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            first, method, *routes = line.split()
            for route in routes:
                route = route.replace("P/", "projects/<slug>/").replace(
                    "M/", "admin/project/<slug>/"
                )
                yield (method, route.lstrip("/")), first.rstrip(":")


RULES = dict(read_rules())


def admitted(first):
    if first == "any-manager":
        return "outsider", *admitted("manager")
    return VISITORS[VISITORS.index(first) :]


def routes(patterns, prefix=""):
    """Each with the methods of its API view, or with None."""
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        elif view := getattr(pattern.callback, "cls", None):
            yield from ((m, route) for m in view().allowed_methods if m not in ("HEAD", "OPTIONS"))
        else:
            yield None, route


def test_every_address_method_and_message_has_a_rule():
    found = {*routes(get_resolver().url_patterns), *(("MESSAGE", kind) for kind in HANDLERS)}
    listed = RULES.keys() | {(None, route) for _, route in RULES}
    assert {each for each in found - listed if not OTHERS.match(each[1])} == set()


def gets_in(client, method, route, parts):
    if method == "MESSAGE":
        fields = {"image": parts["image_id"], "tag": "cat", "value": True, "flag": parts["flag_id"]}
        message = {"type": route, "id": uuid4().hex} | fields
        response = client.post("/projects/zoo/messages/", message, "application/json")
        return response.status_code == 200 and "Only a" not in response.json().get("detail", "")
    secret = parts["entrant" if route.startswith("resume") else "invitation"]
    url = "/" + re.sub(r"<(\w+)>", lambda part: str({"secret": secret, **parts}[part[1]]), route)
    if re.search("bin/|deleted-", route):
        Project.objects.filter(slug="zoo").update(deleted_at=timezone.now())
    response = client.generic(method, url, "{}", "application/json")
    assert response.status_code < 500
    sent_away = re.search("sign-in|login", response.get("Location", ""))
    return response.status_code not in (401, 403, 404) and not sent_away


@pytest.mark.parametrize("visitor", VISITORS)
def test_each_visitor_gets_in_where_their_role_allows_and_nowhere_else(db, visitor):
    client, (project, parts) = Client(), full_campaign()
    parts |= {"name": "zoo", "uidb64": "x", "token": "y"}
    parts |= dict.fromkeys(["id", "object_id"], parts["user_id"])
    if visitor == "outsider":
        client.force_login(make_member(make_project("other", 0), visitor, Role.MANAGER))
    elif visitor == "administrator":
        client.force_login(create_user(visitor, admin=True))
    elif visitor != "stranger":
        client.force_login(make_member(project, visitor, Role(visitor)))

    found = {}
    for rule in RULES:
        with transaction.atomic():  # so that each call meets the same project
            found[rule] = gets_in(client, *rule, parts)
            transaction.set_rollback(True)
    assert [rule for rule in RULES if found[rule] != (visitor in admitted(RULES[rule]))] == []


def test_ids_from_another_project_do_not_work_under_ones_own(db):
    client, (_, parts) = Client(), full_campaign()
    client.force_login(make_member(make_project("other", 1), "eve", Role.MANAGER))
    # These change nothing for an id that is not the project's, and do not say so.
    silent = re.compile("invitation_id|flag_id")
    nested = [
        rule for rule in RULES if re.search(r"<slug>.*_id>", rule[1]) and not silent.search(rule[1])
    ]
    assert len(nested) > 25
    assert [rule for rule in nested if gets_in(client, *rule, parts | {"slug": "other"})] == []


def test_a_link_of_another_project_cannot_be_revoked(project, manager):
    other = make_project("other", 0)
    invitation = invite(other, make_member(other, "eve", Role.MANAGER), 1)
    manager.call("delete", f"projects/zoo/invitations/{invitation.pk}/")
    assert other.invitations.get().expires_at == invitation.expires_at


def test_lists_hold_only_ones_own_projects(project, manager, client):
    make_project("secret", 1)
    client.force_login(manager.user)
    assert [row["slug"] for row in manager.get("projects/")["results"]] == ["zoo"]
    for url in ("/", "/admin/"):
        text = client.get(url).text
        assert "Zoo" in text
        assert "Secret" not in text


def test_a_session_cannot_write_through_the_api_without_the_csrf_token(project, ann):
    client = Client(enforce_csrf_checks=True)
    client.force_login(ann.user)
    assert client.post("/api/v1/projects/zoo/next/").status_code == 403
