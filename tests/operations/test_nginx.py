"""deploy/nginx.conf, with only its ports and certificate changed."""

import os
import re
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.operations.installation import Installation
from tests.support.data import PASSWORD, photo
from tests.support.pages import is_saved, on_image, start, submit, type_tag
from tests.support.processes import free_ports
from tests.support.servers import Daemon, program

pytestmark = pytest.mark.slow


def nginx(folder, plain_port, secure_port, upstream_port):
    words = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem"
    words += " -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *words.split()], cwd=folder, check=True)
    shipped = (Path(__file__).parents[2] / "deploy/nginx.conf").read_text()
    for theirs, ours in {
        "127.0.0.1:8000;": f"127.0.0.1:{upstream_port};",
        "listen 80;": f"listen 127.0.0.1:{plain_port};",
        "listen 443 ": f"listen 127.0.0.1:{secure_port} ",
        "/etc/ssl/example.org": str(folder),
    }.items():
        assert theirs in shipped
        shipped = shipped.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    user = "user root;" if os.getuid() == 0 else ""  # nobody else may enter the test's folder
    (folder / "nginx.conf").write_text(
        f"{user} daemon off; pid pid; events {{}} http {{ access_log off; {scratch}\n{shipped} }}"
    )
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    return Daemon(command, secure_port, folder / "nginx.log")


def test_a_browser_works_over_https_and_a_socket_under_a_sub_path(tmp_path, open_page):
    plain, secure = free_ports(2)
    url = f"https://127.0.0.1:{secure}/tagloom"
    site = Installation(tmp_path, images=4, TAGLOOM_URL=url)
    responses, frames = [], []
    with site.serve("--no-worker") as server, nginx(tmp_path, plain, secure, server.port):
        page = open_page(
            f"{url}/projects/zoo/",
            prepare=lambda context: context.on("response", lambda each: responses.append(each)),
            ignore_https_errors=True,
        )
        page.on("websocket", lambda ws: ws.on("framereceived", lambda text: frames.append(text)))
        page.locator("[name=username]").fill("root")
        page.locator("[name=password]").fill(PASSWORD)
        page.keyboard.press("Enter")
        start(page)
        on_image(page, "g/0.jpg")
        type_tag(page, "cat")
        is_saved(page)
        submit(page)
        on_image(page, "g/1.jpg")
        assert site.count("annotations_submission") == 1
        assert any('"surplus"' in frame for frame in frames)
        cookies = page.context.cookies()
        assert {(cookie["secure"], cookie["path"]) for cookie in cookies} == {(True, "/tagloom/")}

        for path in ("", "account/", "api/docs/", "admin/"):
            page.goto(f"{url}/{path}")
            links = page.eval_on_selector_all("a[href^='/']", "all => all.map(a => a.href)")
            assert [link for link in links if not link.startswith(url)] == []
        astray = [
            r.url for r in responses if r.status >= 400 or not re.match(f"{url}|data:", r.url)
        ]
        assert astray == []

        api = httpx.Client(
            base_url=f"{url}/api/v1/",
            headers={"Authorization": f"Bearer {site.root_token}"},
            verify=ssl.create_default_context(cafile=tmp_path / "fullchain.pem"),
            timeout=30,
        )
        listed = api.get("projects/zoo/images/?page_size=1")
        assert listed.headers["Strict-Transport-Security"] == "max-age=31536000"
        assert listed.json()["next"].startswith(f"{url}/api/v1/")
        large = photo(size=(1200, 1000), kind="PNG")
        assert len(large) > 2**21
        assert api.post("projects/zoo/imports/", files={"files": ("a.png", large)}).is_success
        moved = httpx.get(f"http://127.0.0.1:{plain}/tagloom/")
        assert moved.headers["Location"] == "https://127.0.0.1/tagloom/"
