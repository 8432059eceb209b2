"""The S3 storage, against a stand-in on loopback. The cluster's test uses a real server."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import get_context

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from tagloom.core.storage import read_part
from tests.support.data import image_id


@pytest.fixture
def bucket(project, settings, monkeypatch):
    """It has every file, answers with `status`, and notes each connection's port."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def reply(self):
            server.ports.add(self.client_address[1])
            server.ranges.append(self.headers.get("Range"))
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(server.status)
            self.send_header("Content-Length", "0")
            self.send_header("ETag", '"empty"')
            self.end_headers()

        do_HEAD = do_GET = do_PUT = do_DELETE = reply  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.ports, server.ranges, server.status = set(), [], 200
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
        monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
        options = {
            "endpoint_url": f"http://127.0.0.1:{server.server_port}",
            "bucket_name": "store",
            "access_key": "key",
            "secret_key": "secret",
        }
        own = {"BACKEND": "tagloom.site.s3.BucketStorage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": own}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_forked_process_has_a_connection_of_its_own(bucket):
    default_storage.delete("check")
    default_storage.delete("check")
    assert len(bucket.ports) == 1
    child = get_context("fork").Process(target=default_storage.delete, args=["check"])
    child.start()
    child.join()
    assert (child.exitcode, len(bucket.ports)) == (0, 2)


def test_an_outage_is_told_as_one(bucket, project, ann):
    address = f"/images/{image_id(project, 0)}/display.jpg"
    assert ann.client.get(address).status_code == 200
    bucket.status = 500
    assert ann.client.get(address).status_code == 503
    with pytest.raises(OSError, match="S3"):
        default_storage.save("file", ContentFile(b""))
    bucket.status = 404
    with pytest.raises(FileNotFoundError):
        default_storage.open("file")


def test_a_part_of_a_file_is_fetched_alone(bucket):
    read_part("preview/ab/abc", 100, 50)
    assert bucket.ranges == ["bytes=100-149"]
