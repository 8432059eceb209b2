import re
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from tagloom.projects.members import invite, remove_member, set_role
from tagloom.projects.models import Invitation, Role
from tagloom.users.models import ApiToken, User
from tagloom.users.services import create_user, open_setup
from tests.support.data import PASSWORD, make_member


def sign_up(name, password=PASSWORD):
    return {"username": name, "password1": password, "password2": password}


def status_with(token):
    return (
        Client().get("/api/v1/projects/", headers={"Authorization": f"Bearer {token}"}).status_code
    )


def test_the_setup_link_makes_one_administrator(db, client):
    outdated, link = (f"/setup/{open_setup()}/" for _ in range(2))
    assert client.get(outdated).status_code == 404
    assert "too common" in client.post(link, sign_up("first", "password")).text
    assert client.post(link, sign_up("first")).status_code == 302
    assert Client().post(link, sign_up("second")).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert open_setup() is None


def test_the_first_page_of_a_new_installation_points_to_the_setup_link(db, client):
    assert "no administrator yet" in client.get("/", follow=True).text
    create_user("root", admin=True)
    assert "no administrator yet" not in client.get("/", follow=True).text


def test_the_setup_link_stops_working_once_there_is_an_administrator(db, client):
    link = f"/setup/{open_setup()}/"
    User.objects.create(username="made by another route", is_superuser=True)
    assert client.post(link, sign_up("late")).status_code == 404


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(db, client):
    create_user("ann", PASSWORD)
    client.post("/sign-in/", {"username": "ann", "password": PASSWORD})
    page = client.post("/account/", {"name": "script", "scope": "annotate"}).text
    token = re.search(r"<code>(\w+)</code>", page)[1]
    assert status_with(token) == 200
    assert token not in client.get("/account/").text + str(ApiToken.objects.values().get())
    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert status_with(token) == 401


def test_an_account_that_is_switched_off_loses_its_tokens(root):
    token = root.post("users/", username="bot")["token"]
    assert status_with(token) == 200
    User.objects.filter(username="bot").update(is_active=False)
    assert status_with(token) == 401


@pytest.mark.parametrize(("name", "cause"), [("ROOT", "already exists"), ("a b", "valid username")])
def test_a_bad_username_is_refused(root, name, cause):
    assert cause in root.call("post", "users/", {"username": name}).json()["detail"]


def test_a_manager_adds_a_member_through_the_api(project, manager):
    create_user("new")
    assert (
        manager.post("projects/zoo/members/", username="new", role="reviewer")["role"] == "reviewer"
    )
    refusal = manager.call("post", "projects/zoo/members/", {"username": "nobody", "role": "king"})
    assert "no account called “nobody”" in refusal.json()["detail"]
    assert "king" in refusal.json()["detail"]


def test_an_invitation_lets_several_people_sign_up_and_join(project, manager):
    link = f"/join/{invite(project, manager.user, 1, role=Role.REVIEWER).secret}/"
    for name in ("one", "two"):
        assert Client().post(link, sign_up(name))["Location"] == "/projects/zoo/"
    assert project.memberships.filter(role=Role.REVIEWER).count() == 2


def test_an_invitation_never_lowers_a_role(project, manager, client):
    client.force_login(manager.user)
    client.post(f"/join/{invite(project, manager.user, 1, role=Role.ANNOTATOR).secret}/")
    assert project.memberships.get().role == Role.MANAGER


def test_an_expired_invitation_makes_no_account(project, manager, client):
    link = f"/join/{invite(project, manager.user, 1, role=Role.ANNOTATOR).secret}/"
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post(link, sign_up("late")).status_code == 404
    assert not User.objects.filter(username="late").exists()


def test_a_removed_managers_links_stop_working(project, manager, client):
    leaving = make_member(project, "leaving", Role.MANAGER)
    link = f"/join/{invite(project, leaving, 1, role=Role.MANAGER).secret}/"
    remove_member(project, leaving)
    assert client.get(link).status_code == 404


def test_the_only_manager_cannot_step_down(project, manager):
    with pytest.raises(ValidationError, match="only manager"):
        set_role(project, manager.user, Role.ANNOTATOR)
