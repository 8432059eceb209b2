"""The real `tagloom` command and server, on the test's database."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.db import connection

TAGLOOM = Path(sys.executable).with_name("tagloom")


def environment(**extra):
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        url = f"sqlite:///{name}"
    else:
        url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    own = {"DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "tagloom.site.settings"}
    return os.environ | own | {"TAGLOOM_HOME": str(settings.HOME)} | extra


def new_installation(home, **extra):
    """The environment of someone who has never run Tagloom."""
    return environment(TAGLOOM_HOME=str(home), DATABASE_URL="", **extra)


def tagloom(*words, env=None, **options):
    command = [TAGLOOM, *map(str, words)]
    return subprocess.run(
        command, env=env or environment(), capture_output=True, text=True, timeout=300, **options
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def descendants(pid):
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    parents = {int(line.split()[0]): int(line.split()[1]) for line in listing.splitlines()}
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family[1:]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def kill(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def free_ports(count):
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def free_port():
    return free_ports(1)[0]


class Server:
    """A server on a free loopback port, for the length of a `with` block."""

    def __init__(self, log, command=(TAGLOOM, "serve"), env=None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log, self.command, self.env = log, command, env or environment()

    def __enter__(self):
        with self.log.open("a") as log:
            command = [*self.command, "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        try:
            wait_until(self.is_healthy, 120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)

    def is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return httpx.get(f"{self.url}/healthz").json() == {"status": "ok"}
        except httpx.TransportError:
            return False
