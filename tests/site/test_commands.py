import re
import socket
import stat

import click
import httpx
import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from tagloom.projects.models import Project
from tagloom.site.commands.exporting import export
from tagloom.site.commands.importing import import_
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


def run(command, *words):
    command.main(list(map(str, words)), standalone_mode=False)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.XLSX", b"PK"),
        ("a.json", b"["),
        ("a.xml", b"<?xml"),
        ("a.txt", b"file,"),
        ("a", b"file,"),
    ],
)
def test_an_exports_name_chooses_its_format(project, tmp_path, name, start):
    run(export, "zoo", "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o a.zip", "is a .csv file"),
        ("-o a.xlsx --format csv", "is a .csv file"),
        ("-o a.csv --images --freeze v2", "is a .zip file"),
        ("-o a.txt --format text", "is a .zip file"),
        ("-o a.csv --version v1", "is a .xlsx file"),
        ("-o a.xlsx --version v1 --format xlsx", "Leave out --format"),
        ("-o a.xlsx --version v1 --any-tag cat", "Leave out --any-tag"),
    ],
)
def test_an_export_that_would_mislead_is_refused(project, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    run(export, "zoo", "-o", "kept.xlsx", "--freeze", "v1")
    run(export, "zoo", "-o", "again.xlsx", "--version", "v1")
    assert (tmp_path / "again.xlsx").read_bytes() == (tmp_path / "kept.xlsx").read_bytes()
    with pytest.raises(ValidationError, match=cause):
        run(export, "zoo", *words.split())
    assert (list(tmp_path.glob("a.*")), project.exports.count()) == ([], 1)


def test_importing_a_projects_archive_makes_no_project_and_points_to_unpack(project, tmp_path):
    run(export, "zoo", "--format", "archive", "-o", tmp_path / "zoo.zip")
    with pytest.raises(click.ClickException, match="tagloom unpack"):
        run(import_, "new", tmp_path / "zoo.zip")
    assert Project.objects.count() == 1


def test_a_list_of_projects_says_when_it_is_cut(db):
    Project.objects.bulk_create(Project(slug=f"p{n:02}", name="P") for n in range(23))
    with pytest.raises(click.ClickException, match="p19 and 3 more"):
        run(export, "typo")


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)
