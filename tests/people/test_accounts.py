import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from tagloom.projects.members import invite, remove_member, set_role
from tagloom.projects.models import Invitation, Role
from tagloom.site.commands import accounts
from tagloom.users.models import ApiToken, User
from tagloom.users.services import create_user, open_setup
from tests.support.data import PASSWORD, Api, make_member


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


def test_a_deactivated_manager_does_not_count_as_another(project, manager):
    User.objects.filter(pk=make_member(project, "gone", Role.MANAGER).pk).update(is_active=False)
    with pytest.raises(ValidationError, match="only manager"):
        set_role(project, manager.user, Role.ANNOTATOR)


@pytest.mark.parametrize(
    ("maker", "lost"), [("manager", "is_active"), ("root", "is_active"), ("root", "is_superuser")]
)
def test_links_stop_once_their_maker_cannot_manage(project, manager, root, client, maker, lost):
    other = Api(make_member(project, "other", Role.MANAGER))
    made = [
        invite(project, User.objects.get(username=maker), 1, **terms)
        for terms in ({"role": Role.MANAGER}, {"public": True, "consent": "Yes?"})
    ]
    assert [client.get(f"/join/{each.secret}/").status_code for each in made] == [200, 200]
    User.objects.filter(username=maker).update(**{lost: False})
    assert [client.get(f"/join/{each.secret}/").status_code for each in made] == [404, 404]
    assert not other.get("projects/zoo/invitations/")["results"]


@pytest.mark.parametrize("left", [[], [Role.ANNOTATOR]])
def test_only_a_newer_invitation_gives_back_a_lost_role(project, manager, client, left):
    def link(**terms):
        return f"/join/{invite(project, manager.user, 1, **terms).secret}/"

    old, public = link(role=Role.REVIEWER), link(public=True, consent="Yes?")
    client.post(old, sign_up("eve"))
    eve = User.objects.get(username="eve")
    roles = eve.memberships.values_list("role", flat=True)
    set_role(project, eve, *left) if left else remove_member(project, eve)
    client.post(public, {"agree": "on"})
    refused = client.post(old)
    assert list(roles.all()) == left
    assert "for a new one" in refused.text
    client.post(link(role=Role.REVIEWER))
    assert list(roles.all()) == [Role.REVIEWER]


def test_an_older_invitation_raises_a_role_that_was_never_lowered(project, manager, client):
    link = f"/join/{invite(project, manager.user, 1, role=Role.REVIEWER).secret}/"
    client.force_login(ann := make_member(project, "ann"))
    client.post(link)
    assert ann.memberships.get().role == Role.REVIEWER


@pytest.mark.parametrize("kept", ["is_active", "is_superuser"])
def test_the_last_active_administrator_stays_one(root, client, kept):
    ContentType.objects.clear_cache()  # the admin's history refers to rows that tests flush
    User.objects.create(username="former", is_superuser=True, is_active=False)
    client.force_login(root.user)
    address, form = f"/admin/users/user/{root.user.pk}/change/", {"username": "root", kept: "on"}
    assert "only active administrator" in client.post(address, form).text
    create_user("heir", admin=True)
    assert client.post(address, form).status_code == 302


def test_a_deactivated_account_is_given_no_password_link(root, client):
    gone = User.objects.create(username="gone", is_active=False)
    client.force_login(root.user)
    chosen = {"action": "make_reset_links", "_selected_action": [gone.pk, root.user.pk]}
    page = client.post("/admin/users/user/", chosen, follow=True).text
    assert "gone is deactivated" in page
    assert "For root: http" in page
    with pytest.raises(ValidationError, match="gone is deactivated"):
        CliRunner().invoke(accounts.password, ["gone", "--link"], catch_exceptions=False)
