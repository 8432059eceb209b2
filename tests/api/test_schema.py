"""The schema against the real server, and the manual's examples against both."""

import importlib
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tagloom.users.services import create_user
from tests.support.campaign import full_campaign
from tests.support.data import Api, photo, write_files
from tests.support.processes import Server

BIN = Path(sys.executable).parent
WITH_BIN = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
# These would end the project or the token that the other calls need.
ENDING = "delete_project|revoke_token"
WAITING = "search_images|tag_picture"  # for a worker


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **{"env": WITH_BIN} | options)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize("examples", [3, pytest.param(60, marks=pytest.mark.slow)])
def test_schemathesis_finds_no_server_error_and_no_mismatch(db, web, tmp_path, examples):
    _, parts = full_campaign()
    known = "\n".join(f'"path.{name}" = {value!r}' for name, value in parts.items())
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{known}\n")
    token = Api(create_user("root", admin=True)).token.secret
    report = run(
        *("schemathesis", "run", f"{web.url}/api/schema.json", "--seed=0", "--no-shrink"),
        f"--header=Authorization: Bearer {token}",
        f"--max-examples={examples}",
        f"--phases={'fuzzing' if examples < 10 else 'coverage,fuzzing'}",
        "--checks=not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance",
        f"--exclude-operation-id-regex={ENDING}|{WAITING}",
        "--suppress-health-check=all",
        cwd=tmp_path,
    )
    assert int(re.search(r"Tested: (\d+)", report)[1]) > 75


def test_a_generated_client_does_the_main_job(db, tmp_path, monkeypatch):
    token = Api(create_user("root", admin=True)).token.secret
    with Server(tmp_path / "log") as server:
        generate = "openapi-python-client", "generate", "--meta=none", "--fail-on-warning"
        run(*generate, f"--url={server.url}/api/schema.json", f"--output-path={tmp_path}/made")
        monkeypatch.syspath_prepend(tmp_path)
        made, models = (importlib.import_module(name) for name in ("made", "made.models"))
        client = made.AuthenticatedClient(server.url, token=token)

        def call(name, *parts, **body):
            return importlib.import_module(f"made.api.{name}").sync(*parts, client=client, **body)

        call("projects.create_project", body=models.ProjectSettingsRequest(name="Zoo"))
        file = importlib.import_module("made.types").File(io.BytesIO(photo()), "a.jpg")
        call("exchange.start_import", "zoo", body=models.NewImportRequest(files=[file]))
        call("projects.add_tags", "zoo", body=models.NewTagsRequest(names=["cat"]))
        image = call("dispatch.next_image", "zoo").image
        [offered] = call("dispatch.suggest", image.id, body=models.KnownRequest()).suggestions
        call("dispatch.submit", image.id, body=models.HandedInRequest(positive=[offered.tag]))
        [row] = call("dispatch.list_images", "zoo", tag=["cat"]).results
    assert (row.path, row.tags) == ("a.jpg", ["cat"])


def test_the_manuals_examples_run(db, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
    write_files(tmp_path, {"photos/a.jpg": photo(), "photos/b.jpg": photo("blue")})
    token = Api(create_user("root", admin=True)).token.secret
    with Server(tmp_path / "log") as server:
        options = {"env": WITH_BIN | {"TOKEN": token, "SITE": server.url}, "cwd": tmp_path}
        [shell], [python] = (
            re.findall(rf"```{kind}\n(.*?)```", manual, re.S) for kind in ("sh", "python")
        )
        assert '"surplus":false' in run("bash", "-euo", "pipefail", "-c", shell, **options)
        run(sys.executable, "-c", python, **options)
    assert (tmp_path / "birds.csv").read_text().count("finished") == 2
