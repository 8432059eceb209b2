import shutil
import sys
from pathlib import Path

import pytest
from django.conf import settings
from django.db.models.signals import post_migrate
from playwright.sync_api import expect, sync_playwright

from tagloom.projects.models import Role
from tagloom.users.services import create_user
from tests.support.data import Api, make_member, make_project
from tests.support.processes import Server
from tests.support.sockets import session_key
from tests.support.tiny_siglip import write_tiny_siglip


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", report.longrepr[-1]
    return report


@pytest.fixture(scope="session")
def tiny_siglip():
    return write_tiny_siglip(Path(settings.ENCODER_FOLDER))


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    # Django would recreate its model permissions after every test, and Tagloom uses none.
    post_migrate.receivers.clear()


@pytest.fixture
def db(transactional_db, tiny_siglip):
    """Real commits, since much of Tagloom happens after one."""


@pytest.fixture
def project(db):
    return make_project()


@pytest.fixture
def ann(project):
    return Api(make_member(project, "ann"))


@pytest.fixture
def bob(project):
    return Api(make_member(project, "bob"))


@pytest.fixture
def manager(project):
    return Api(make_member(project, "manager", Role.MANAGER))


@pytest.fixture
def root(db):
    return Api(create_user("root", admin=True))


@pytest.fixture(scope="session")
def web(django_db_setup, tmp_path_factory):
    """A web process with no worker, so that a test decides when jobs run."""
    command = (sys.executable, "-m", "uvicorn", "tagloom.site.asgi:application", "--lifespan=off")
    with Server(tmp_path_factory.mktemp("web") / "log", command) as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser, db):
    """Open an address in a browser of its own. A script error fails the test."""
    contexts, errors = [], []

    def opened(url, user=None, prepare=None, **options):
        contexts.append(context := browser.new_context(**options))
        if prepare:
            prepare(context)
        if user:
            cookie = {"name": settings.SESSION_COOKIE_NAME, "value": session_key(user)}
            context.add_cookies([cookie | {"domain": "127.0.0.1", "path": "/"}])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not errors
