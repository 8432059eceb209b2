import re
import socket
import stat

import httpx
from django.core.management import call_command

from tagloom.users.models import User
from tests.support.data import PASSWORD, photo, write_files
from tests.support.processes import (
    TAGLOOM,
    Server,
    descendants,
    is_running,
    new_installation,
    tagloom,
    wait_until,
)


def test_the_first_start_needs_nothing_and_sigterm_ends_every_child(db, tmp_path):
    env = new_installation(tmp_path / "home")
    with Server(tmp_path / "log", (TAGLOOM, "serve", "--demo"), env) as server:
        link = re.search(r"http://\S+/setup/\S+", server.log.read_text())[0]
        assert "Create the administrator" in httpx.get(link).text
        token = tagloom("adduser", "root", "--admin", "--token", env=env).stdout.split()[-1]
        api = httpx.Client(
            base_url=f"{server.url}/api/v1/", headers={"Authorization": f"Bearer {token}"}
        )
        assert len(api.get("projects/demo/images/").json()["results"]) == 11
        assert len(api.get("projects/demo/tags/?page_size=1000").json()["results"]) > 300
        job = api.post("projects/demo/train/").json()["id"]
        wait_until(lambda: api.get(f"jobs/{job}/").json()["state"] == "done")
        family = descendants(server.process.pid)
    assert server.process.returncode == 0
    assert len(family) > 2
    wait_until(lambda: not any(map(is_running, family)), 5)
    assert stat.S_IMODE((tmp_path / "home/secret_key").stat().st_mode) == 0o600


def test_import_train_and_export_work_without_a_server(db, tmp_path):
    files = {"a/1.jpg": photo(), "a/2.jpg": photo("blue"), "bad.jpg": b"?"}
    lists = {"labels.csv": b"file,tags\na/1.jpg,sun|cat\n", "tags.txt": b"dog\n"}
    write_files(tmp_path, files | lists)
    done = tagloom(
        "import", "zoo", ".", "--labels", "labels.csv", "--tags", "tags.txt", cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (0, "Images: 2 added, 1 labelled.\n")
    assert done.stderr.startswith("bad.jpg: left out")
    assert tagloom("train", "zoo").returncode == 0
    assert tagloom("export", "zoo", "--format", "csv").stdout.splitlines() == [
        "file,tags,negative_tags,gallery,state",
        "a/1.jpg,cat|sun,,a,finished",
        "a/2.jpg,,,a,open",
    ]


def test_adduser_asks_for_a_password(db):
    assert (
        tagloom(
            "adduser", "ann", input=f"{PASSWORD}\n{PASSWORD}\n", start_new_session=True
        ).returncode
        == 0
    )
    assert User.objects.get().check_password(PASSWORD)


def test_mistakes_get_one_clear_line(project, tmp_path):
    write_files(tmp_path, {"a.jpg": photo(), "labels.csv": b"picture,words\n"})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "The projects are: zoo": ("export", "zo"),
            "labels.csv: There is no header row": ("import", "new", ".", "--labels", "labels.csv"),
            "slug: Enter a valid": ("import", "my photos", "."),
            "Cannot listen": ("serve", "--port", taken.getsockname()[1]),
        }
        for cause, words in cases.items():
            done = tagloom(*words, cwd=tmp_path)
            assert (done.returncode, done.stderr.count("\n")) == (1, 1)
            assert cause in done.stderr


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)
