"""What a release has stored must open, whole, in every later one. Never rewrite a stored home."""

import json
import shutil
from pathlib import Path

import httpx
import pytest

from tests.support.processes import TAGLOOM, Server, new_installation, tagloom
from tests.upgrade.write_home import EXPORTS, count_rows


@pytest.mark.parametrize("name", ["home-0.1.0.tar.xz"])
def test_a_stored_home_opens_whole(name, tmp_path, db):
    shutil.unpack_archive(Path(__file__).with_name(name), tmp_path, filter="data")
    home, facts = tmp_path / "home", json.loads((tmp_path / "facts.json").read_text())
    env = new_installation(home)
    for export, options in EXPORTS.items():
        again = tmp_path / f"again-{export}"
        tagloom("export", "zoo", "-o", again, *options, env=env, check=True)
        assert again.read_bytes() == (tmp_path / export).read_bytes()
    rows = count_rows(home)
    assert [table for table, stored in facts["rows"].items() if rows[table] < stored] == []

    with (
        Server(tmp_path / "log", (TAGLOOM, "serve", "--no-worker"), env) as server,
        httpx.Client(
            base_url=f"{server.url}/api/v1/",
            headers={"Authorization": f"Bearer {facts['token']}"},
            timeout=60,
        ) as api,
    ):
        image = f"images/{facts['image']}/"
        assert api.post(f"{image}suggest/", json={}).raise_for_status().json()["suggestions"]
        assert api.get(f"{image}preannotations/?method=lwtp").json()["results"]
        picture = api.get(server.url + api.get(image).json()["display_url"])
        assert picture.headers["Content-Type"] == "image/jpeg"
        assert api.post(f"{image}submit/", json={"positive": ["cat"]}).is_success
