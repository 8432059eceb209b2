import json
import logging
import os
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from django.core.files.base import ContentFile
from django.db import connection

from tagloom.core.storage import delete_folder, saving_together
from tagloom.site import backups, logs
from tagloom.site.environment import database
from tests.support.data import image_id
from tests.support.processes import (
    TAGLOOM,
    Server,
    environment,
    new_installation,
    tagloom,
    wait_until,
)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (
            {"TAGLOOM_URL": "https:/tags.example.org"},
            "TAGLOOM_URL must be an address that starts with",
        ),
        ({"DATABASE_URL": "mysql://a:hidden@b/c"}, "DATABASE_URL must be"),
        ({"TAGLOOM_S3_BUCKET": "b"}, "needs TAGLOOM_SECRET_KEY too"),
        ({"TAGLOOM_OIDC_ISSUER": "http://id.example.org"}, "must be an https address"),
        ({"TAGLOOM_ALLOW_PRIVATE_ADDRESSES": "yes"}, "must be one of 0, 1"),
        ({"FORWARDED_ALLOW_IPS": "::1, 10.0.0.0/8, proxy"}, "FORWARDED_ALLOW_IPS has “proxy”"),
        ({"TAGLOOM_IMPORT_PREFIXES": "s3://a,b/c"}, "TAGLOOM_IMPORT_PREFIXES has “b/c”"),
        ({"TAGLOOM_ONNX_PROVIDERS": "cuda"}, "TAGLOOM_ONNX_PROVIDERS has “cuda”"),
        ({"TAGLOOM_LANGUAGE": "german"}, "TAGLOOM_LANGUAGE must be"),
    ],
)
def test_a_bad_setting_is_named_at_the_start(tmp_path, given, cause):
    done = tagloom("check", env=new_installation(tmp_path) | given)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
    assert "hidden" not in done.stderr


def test_unusual_but_sound_settings_are_taken(tmp_path):
    given = {"FORWARDED_ALLOW_IPS": "*", "TAGLOOM_LANGUAGE": "pt-br"}
    assert tagloom("--version", env=new_installation(tmp_path) | given).returncode == 0


def test_postgresql_is_not_awaited_for_ever_unless_its_address_says_so(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://ann@db/tags?connect_timeout=0")
    options = database()["OPTIONS"]
    assert (options["connect_timeout"], options["keepalives_idle"]) == (0, 20)


def test_the_deployment_check_is_clean_with_a_public_address(db):
    assert "needs TAGLOOM_URL" in tagloom("check", "--deploy").stderr
    env = environment(TAGLOOM_URL="https://tags.example.org/t", DJANGO_ALLOW_ASYNC_UNSAFE="")
    done = tagloom("check", "--deploy", env=env)
    assert (done.returncode, done.stderr) == (0, "")


def test_readiness_covers_the_worker_and_metrics_need_their_token(project, tmp_path):
    env = environment(TAGLOOM_METRICS_TOKEN="t" * 16)
    with Server(tmp_path / "log", (TAGLOOM, "serve", "--no-worker"), env) as alone:
        assert httpx.get(f"{alone.url}/readyz").json() == {"status": "no worker is running"}
        with Server(tmp_path / "log"):
            wait_until(
                lambda: httpx.get(f"{alone.url}/readyz", headers={"Host": "10.0.0.5"}).is_success
            )
        assert httpx.get(f"{alone.url}/metrics").status_code == 401
        httpx.get(f"{alone.url}/sign-in/")
        text = httpx.get(
            f"{alone.url}/metrics", headers={"Authorization": f"Bearer {'t' * 16}"}
        ).text
    assert 'tagloom_request_seconds_count{route="sign-in/",status="200"} 1.0' in text
    assert "tagloom_workers 0.0" in text


def test_logs_are_json_without_secrets():
    told = f"/join/{'ab' * 24}/ /reset/MQ/abc-123/ postgres://ann:hidden@db/x"
    line = json.loads(logs.Json().format(logging.makeLogRecord({"msg": told, "name": "a"})))
    assert line["message"] == "/join/[secret]/ /reset/[secret] postgres://[secret]@db/x"


def test_slow_clients_hold_up_nobody_and_a_huge_body_is_refused_unread(project, web, ann):
    head = "POST /api/v1/projects/zoo/next/ HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Authorization: Bearer {ann.token.secret}\r\n"
    stalled = [socket.create_connection(("127.0.0.1", web.port)) for _ in range(30)]
    for each in stalled[1:]:
        each.sendall(f"{head}Content-Length: 100\r\n\r\n{{".encode())
    stalled[0].sendall(f"{head}Content-Length: 999999999\r\n\r\n".encode())
    assert b" 413 " in stalled[0].recv(100)
    assert httpx.get(f"{web.url}/sign-in/").status_code == 200
    for each in stalled:
        each.close()


@pytest.fixture
def empty_installation(db, tmp_path):
    """On the same kind of database as the test's."""
    if connection.vendor == "sqlite":
        yield new_installation(tmp_path / "new")
        return
    name = f"restored_{os.getpid()}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}")
        url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
        yield new_installation(tmp_path / "new") | {"DATABASE_URL": url}
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_a_backup_made_during_work_restores_whole(project, ann, tmp_path, empty_installation):
    first, file = image_id(project, 0), tmp_path / "backup.tar"
    ann.submit(first, "cat")
    files = {f"{tmp_path.name}/{n}": b"%d" % n for n in range(2 * backups.FILES_AT_ONCE)}
    files[f"{tmp_path.name}/film"] = bytes(backups.IN_MEMORY_BYTES + 1)
    with saving_together() as save:
        for name, content in files.items():
            save(name, ContentFile(content))
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(tagloom, "backup", file, check=True)
        while not backup.done():
            ann.submit(image_id(project, 1), "dog", "sun")
    assert "set up already" in tagloom("restore", file).stderr
    (tmp_path / "cut.tar").write_bytes(file.read_bytes()[:-12_000])
    assert (
        "not a whole backup"
        in tagloom("restore", tmp_path / "cut.tar", env=empty_installation).stderr
    )
    tagloom("restore", file, env=empty_installation, check=True)
    delete_folder(tmp_path.name)
    restored = Path(empty_installation["TAGLOOM_HOME"], "files")
    assert all((restored / name).read_bytes() == content for name, content in files.items())
    with Server(tmp_path / "log", (TAGLOOM, "serve", "--no-worker"), empty_installation) as server:
        api = httpx.Client(
            base_url=server.url, headers={"Authorization": f"Bearer {ann.token.secret}"}
        )
        rows = api.get("/api/v1/projects/zoo/images/").json()["results"]
        assert [row["tags"] for row in rows[:2]] == [["cat"], ["dog", "sun"]]
        assert (
            api.get(rows[0]["display_url"]).content
            == ann.client.get(rows[0]["display_url"]).content
        )


def test_an_empty_installation_does_not_overwrite_a_backup(tmp_path):
    env, file = new_installation(tmp_path / "mistyped"), tmp_path / "backup.tar"
    file.write_text("good")
    for _ in ("with no tables", "with empty ones"):
        assert "is empty" in tagloom("backup", file, env=env).stderr
        tagloom("check", env=env, check=True)
    assert file.read_text() == "good"


def test_an_upgrade_makes_a_backup_first_and_newer_data_is_left_alone(tmp_path):
    env = new_installation(tmp_path)
    tagloom("check", env=env, check=True, umask=0o022)
    assert (tmp_path / "tagloom.sqlite3").stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(tmp_path / "tagloom.sqlite3", isolation_level=None)) as stored:
        stored.execute("DROP TABLE console_summary")
        stored.execute("DELETE FROM django_migrations WHERE app = 'console'")
        tagloom("check", env=env, check=True)
        assert len(list(tmp_path.glob("backups/*.sqlite3"))) == 1
        stored.execute(
            "INSERT INTO django_migrations VALUES (999, 'projects', '0099_next', '2099-01-01')"
        )
    assert "written by a newer Tagloom" in tagloom("export", "zoo", env=env).stderr
