"""Break something while a crowd works. Nobody steps in, and no answer is lost or doubled."""

import resource
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from redis import Redis

from tests.operations.installation import Crowd, Installation
from tests.support.processes import descendants, kill, wait_until
from tests.support.servers import program

pytestmark = pytest.mark.slow


def worker_processes(server):
    """Of the supervisor's children, only the worker has children of its own."""
    families = ([pid, *descendants(pid)] for pid in descendants(server.process.pid))
    return max(families, key=len)


def web_processes(server):
    worker = worker_processes(server)
    return [pid for pid in descendants(server.process.pid) if pid not in worker]


def test_the_web_process_is_killed_and_then_everything(tmp_path, database_url):
    site = Installation(tmp_path, DATABASE_URL=database_url)
    with site.serve("--processes=2") as server, Crowd(site, server, pause=0.01) as crowd:
        for _ in range(3):
            kill(web_processes(server))
            crowd.carries_on()
        assert crowd.everyone_was_cut_off()
        kill([server.process.pid, *descendants(server.process.pid)])
        server.process.wait()
        with server:  # as the service manager would
            crowd.carries_on()
            crowd.pause = 0.5
            assert site.is_well(server)
            crowd.leave()
    crowd.assert_all_is_stored_once()


def test_the_worker_is_killed_in_the_middle_of_a_job(tmp_path):
    site = Installation(tmp_path, images=800)
    with site.serve("--no-worker") as web, Crowd(site, web) as crowd, site.serve() as server:
        wait_until(lambda: site.count("suggestions_feature"))
        kill(worker_processes(server))
        assert site.count("suggestions_feature") < 800
        [(job,)] = site.query("SELECT id FROM jobs_job WHERE lane = 'bulk' AND state = 'running'")
        crowd.carries_on()
        crowd.pause = 0.5
        wait_until(lambda: site.count(f"jobs_job WHERE id = {job} AND state = 'done'"), 120)
    assert site.count("suggestions_feature") == 800
    assert not crowd.breaks
    crowd.assert_all_is_stored_once()


def test_postgresql_crashes_and_comes_back(tmp_path, postgresql):
    site = Installation(tmp_path, DATABASE_URL=postgresql.url)
    with site.serve() as server, Crowd(site, server) as crowd:
        assert site.is_well(server)
        postgresql.kill()
        wait_until(crowd.everyone_was_cut_off)
        assert httpx.get(f"{server.url}/readyz").status_code == 503
        time.sleep(3)
        postgresql.start()
        crowd.carries_on()
        assert site.is_well(server)
    crowd.assert_all_is_stored_once()


def test_redis_is_lost_and_nobody_notices(tmp_path, redis):
    def is_nudged():
        with Redis.from_url(redis.url) as client, client.pubsub() as nudges:
            wait_until(lambda: client.pubsub_numsub("tagloom")[0][1])
            nudges.subscribe("tagloom")
            return wait_until(lambda: nudges.get_message(ignore_subscribe_messages=True))

    site = Installation(tmp_path, REDIS_URL=redis.url)
    with site.serve() as server, Crowd(site, server) as crowd:
        assert is_nudged()
        redis.kill()
        crowd.carries_on()
        assert site.is_well(server)
        redis.start()
        assert is_nudged()
    assert not crowd.breaks
    crowd.assert_all_is_stored_once()


@pytest.fixture
def small_disk(tmp_path):
    """32 MB at `home`, in a namespace: the command that enters it, and its path from outside."""
    (home := tmp_path / "home").mkdir()
    script = 'mount -t tmpfs -o size=32m small "$0" && echo mounted && exec cat'
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system does not allow mounts in a user namespace")
        enter = (program("nsenter"), f"--target={holder.pid}", "-U", "-m", "--preserve-credentials")
        yield enter, Path(f"/proc/{holder.pid}/root{home}")


def test_the_disk_is_full_for_a_while(tmp_path, small_disk):
    enter, disk = small_disk
    site = Installation(tmp_path, prefix=enter)
    with site.serve() as server, Crowd(site, server) as crowd:
        with pytest.raises(OSError, match="No space left"):
            (disk / "ballast").write_bytes(bytes(2**25))
        wait_until(crowd.everyone_was_cut_off)
        time.sleep(3)
        (disk / "ballast").unlink()
        crowd.carries_on()
        assert site.is_well(server)
    shutil.copytree(disk, site.home, dirs_exist_ok=True)
    assert site.query("PRAGMA integrity_check") == [("ok",)]
    crowd.assert_all_is_stored_once()


def test_every_model_file_is_corrupt(tmp_path):
    site = Installation(tmp_path)
    with site.serve() as server, Crowd(site, server) as crowd:
        assert site.is_well(server)
        crowd.pause, web = 0.3, web_processes(server)  # told from the worker while that is whole
        kill(worker_processes(server))
        for file in site.home.glob("files/projects/*/models/*"):
            file.write_bytes(file.read_bytes()[:100])
        in_use = "suggestions_trainedmodel WHERE method IN ('fused', 'rbm')"
        models = f"SELECT method, max(id) FROM {in_use} GROUP BY method"
        damaged = site.query(models)
        assert len(damaged) == 2
        kill(web)  # it has the models in memory
        crowd.carries_on()
        assert "is missing or damaged" in server.log.read_text()
        wait_until(lambda: not set(damaged) & set(site.query(models)), 120)
    crowd.assert_all_is_stored_once()


def test_clients_that_neither_finish_asking_nor_read_hold_up_nobody(tmp_path):
    site = Installation(tmp_path)
    large = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
    head = "HTTP/1.1\r\nHost: localhost\r\n"
    stalls = [
        f"GET /sign-in/ {head}",
        f"POST /sign-in/ {head}Content-Length: 100\r\n\r\nuser",
        f"GET {large} {head}\r\n" * 5,
    ]
    with site.serve("--no-worker") as server, Crowd(site, server) as crowd, ExitStack() as clients:
        assert len(httpx.get(server.url + large).content) > 10**6
        for request in stalls * 12:
            client = clients.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            client.connect(("127.0.0.1", server.port))
            client.sendall(request.encode())
        for _ in range(5):
            crowd.carries_on()
            assert httpx.get(f"{server.url}/sign-in/", timeout=15).status_code == 200
    assert not crowd.breaks
    crowd.assert_all_is_stored_once()


def test_a_thousand_sockets_reconnect_at_once(tmp_path):
    site = Installation(tmp_path, people=1000)
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    limited = ("prlimit", "--nofile=512:")  # as if the usual limit of 1,024 files were half used
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    site.prefix = limited
    with site.serve("--no-worker") as server, Crowd(site, server, pause=600) as crowd:
        before = crowd.replies.copy()
        kill(descendants(server.process.pid))
        crowd.carries_on(1, since=before)
    assert set(crowd.breaks.values()) == {1}
    assert len(crowd.answers) == 2000
    crowd.assert_all_is_stored_once()
