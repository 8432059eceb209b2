import re
from email import message_from_bytes

import httpx
import pytest
from aiosmtpd.controller import Controller
from django.contrib.auth.hashers import make_password
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from tagloom.users.models import User
from tagloom.users.services import create_user
from tests.support.data import PASSWORD
from tests.support.processes import (
    TAGLOOM,
    Server,
    environment,
    free_port,
    new_installation,
    tagloom,
    wait_until,
)

SERVE = (TAGLOOM, "serve", "--no-worker")


def test_guessing_a_password_is_stopped_and_signing_in_rightly_is_not(db, client):
    create_user("ann", PASSWORD)

    def attempt(password, address="192.0.2.1"):
        form = {"username": "ann", "password": password}
        return client.post("/sign-in/", form, REMOTE_ADDR=address).status_code

    assert {attempt(PASSWORD) for _ in range(12)} == {302}
    assert [attempt("guess") for _ in range(11)] == [200] * 10 + [429]
    assert attempt(PASSWORD) == attempt(PASSWORD, "::ffff:192.0.2.1") == 429
    assert attempt(PASSWORD, "::ffff:192.0.2.2") == attempt(PASSWORD, "not:an:address") == 302
    assert {attempt("guess", f"2001:db8:{number}::1") for number in range(40)} == {200}
    assert attempt("guess", "192.0.2.3") == 429


@pytest.mark.parametrize(("page", "field"), [("password", "old_password"), ("email", "password")])
def test_a_session_does_not_help_to_guess_its_password(db, client, page, field):
    client.force_login(create_user("ann", PASSWORD))
    told = [client.post(f"/account/{page}/", {field: "guess"}).text for _ in range(11)]
    assert ["Too many attempts" in each for each in told] == [False] * 10 + [True]


def test_an_administrators_link_sets_a_password_once(root, client):
    ann = create_user("ann")
    client.force_login(root.user)
    action = {"action": "make_reset_links", "_selected_action": ann.pk}
    link = re.search(
        r"/reset/[\w/-]+", client.post("/admin/users/user/", action, follow=True).text
    )[0]
    client.logout()
    client.post(client.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(pk=ann.pk).check_password(PASSWORD)
    assert "has been used" in client.get(link, follow=True).text
    assert "Ask its administrator" in client.get("/forgot/").text
    assert "/reset/" in tagloom("password", "ann", "--link").stdout


def test_a_forgotten_password_is_reset_by_mail(db, tmp_path):
    User.objects.create(username="ann", email="ann@example.org", password=make_password(PASSWORD))
    mails = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            mails.append(message_from_bytes(envelope.content))
            return "250 OK"

    post_office = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    post_office.start()
    env = environment(
        EMAIL_URL=f"smtp://127.0.0.1:{post_office.port}",
        TAGLOOM_URL="http://tags.example.org",
        TAGLOOM_MAIL_FROM="tagloom@example.org",
    )
    try:
        with (
            Server(tmp_path / "log", SERVE, env) as server,
            httpx.Client(base_url=server.url) as web,
        ):
            token = web.get("/forgot/").cookies["tagloom_csrf"]
            web.post("/forgot/", data={"email": "ann@example.org", "csrfmiddlewaretoken": token})
            [mail] = wait_until(lambda: mails)
            path = re.search(r"http://tags.example.org(/reset/\S+)", mail.get_payload())[1]
            assert "Set the password" in web.get(path, follow_redirects=True).text
    finally:
        post_office.stop()


def test_signing_in_through_an_oidc_provider_never_takes_over_an_account(open_page, tmp_path):
    with run_server_in_thread() as provider:
        issuer = f"http://localhost:{provider.server_port}"
        httpx.put(
            f"{issuer}/users/7", json={"preferred_username": "root", "email": "a@example.org"}
        )
        env = new_installation(
            tmp_path / "home",
            TAGLOOM_OIDC_ISSUER=f"{issuer}/",
            TAGLOOM_OIDC_CLIENT_ID="tagloom",
            TAGLOOM_OIDC_SECRET="secret",
            TAGLOOM_OIDC_NAME="the campus",
        )
        tagloom("adduser", "root", "--admin", "--token", env=env)
        with Server(tmp_path / "log", SERVE, env) as server:
            # The mock's own page would fetch a style sheet from elsewhere.
            local = lambda context: context.route(re.compile("^https:"), lambda r: r.abort())  # noqa: E731
            page = open_page(f"{server.url}/sign-in/", prepare=local)
            page.get_by_role("button", name="Sign in with the campus").click()
            page.locator("input[name=sub]").first.fill("7")
            page.keyboard.press("Enter")
            expect(page.get_by_text("You are not in any project yet")).to_be_visible()
            me = page.request.get(f"{server.url}/api/v1/me/").json()
    assert me["username"] != "root"
    assert not me["is_superuser"]
