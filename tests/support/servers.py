"""Throwaway PostgreSQL, Redis and S3 servers, on loopback only."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import boto3
import psycopg
import pytest

from tests.support.processes import descendants, free_ports, kill, wait_until


def program(name, more=()):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, more)])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not on the PATH")


class Daemon:
    """A program that listens on a port, and can be killed and started again."""

    def __init__(self, command, port, log, **options):
        self.command, self.port, self.log, self.options = command, port, log, options

    def __enter__(self):
        with self.log.open("a") as log:
            words = list(map(str, self.command))
            self.process = subprocess.Popen(words, stdout=log, stderr=log, **self.options)
        try:
            wait_until(self._is_up)
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    start = __enter__

    def kill(self):
        if self.process.poll() is None:
            kill([self.process.pid, *descendants(self.process.pid)])
            self.process.wait()

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.answers()


class PostgreSQL(Daemon):
    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def kill(self):
        """Its immediate shutdown: no checkpoint, so the next start is a crash recovery."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(30)


@contextmanager
def postgresql(logs):
    initdb = program("initdb", sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    (port,), password = free_ports(1), secrets.token_hex()
    with TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        owner = {"cwd": folder}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root
            owner["user"] = "postgres"
            shutil.chown(folder, "postgres")
        words = "-D data -U tagloom --pwfile password -A password -E UTF8 --no-locale -N"
        subprocess.run([initdb, *words.split()], check=True, capture_output=True, **owner)
        words = f"-D data -h 127.0.0.1 -p {port} -k {folder} -c fsync=off"
        command = [Path(initdb).with_name("postgres"), *words.split()]
        server = PostgreSQL(command, port, logs / "postgresql.log", **owner)
        server.url = f"postgres://tagloom:{password}@127.0.0.1:{port}/postgres"
        with server:
            yield server


def redis(folder):
    (port,) = free_ports(1)
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    server = Daemon(command, port, folder / "redis.log", cwd=folder)
    server.url = f"redis://127.0.0.1:{port}"
    return server


@contextmanager
def seaweedfs(folder):
    """Yields a client. Meanwhile the environment leads boto3 to this server and nowhere else."""
    weed, secret = program("weed"), secrets.token_hex()
    keys = [{"accessKey": "tagloom", "secretKey": secret}]
    identity = {"name": "tagloom", "credentials": keys, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [
        *(weed, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-dir=.", "-master.peers=none", "-master.volumeSizeLimitMB=16", "-volume.max=64"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "tagloom",
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    bare = {"cwd": folder, "env": {"HOME": str(folder), "TMPDIR": str(folder)}}
    with (
        Daemon(command, ports["s3.port"], folder / "weed.log", **bare),
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        try:
            yield boto3.Session().client("s3")
        finally:  # no option moves these
            for part in parts:
                port = ports[f"{part}.port.grpc"]
                Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)
