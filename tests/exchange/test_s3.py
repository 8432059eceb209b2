"""The real client, against a small stand-in for S3 that gives one key a page."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote_plus, unquote, urlsplit

import pytest
from django.core.exceptions import ValidationError

from tagloom.exchange.importing import Report
from tagloom.exchange.s3 import in_s3
from tagloom.galleries.services import add_images
from tests.support.data import make_project, photo

OBJECTS = {
    "in/": b"",
    "in/a b+é.jpg": photo(),
    "in/cut.jpg": photo(),
    "in/g/1.jpg": photo(),
    "in/gone.jpg": None,
    "inside/other.jpg": photo(),
}


class Bucket(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        key, query = unquote(address.path).partition("/photos/")[2], parse_qs(address.query)
        body = OBJECTS[key] if key else self.page(query)
        self.send_response(404 if body is None else 200)
        body = body or b"<Error><Code>NoSuchKey</Code></Error>"
        self.send_header("Content-Length", str(len(body) + (key == "in/cut.jpg")))
        self.end_headers()
        self.wfile.write(body)

    def page(self, query):
        at = int(query.get("continuation-token", ["0"])[0])
        keys = [key for key in OBJECTS if key.startswith(query["prefix"][0])][at:]
        listed = "".join(f"<Contents><Key>{quote_plus(key)}</Key></Contents>" for key in keys[:1])
        return (
            f"<ListBucketResult><EncodingType>url</EncodingType>{listed}"
            f"<IsTruncated>{str(len(keys) > 1).lower()}</IsTruncated>"
            f"<NextContinuationToken>{at + 1}</NextContinuationToken></ListBucketResult>"
        ).encode()


@pytest.fixture(autouse=True)
def bucket(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, "test")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
        yield
        server.shutdown()


def test_every_page_is_listed_and_objects_that_fail_are_named(db):
    project, report = make_project(images=0), Report()
    add_images(project, in_s3("s3://photos/in"), report)
    assert sorted(project.images.values_list("path", flat=True)) == ["a b+é.jpg", "g/1.jpg"]
    assert [problem.partition(" (")[0] for problem in report.problems] == [
        f"{name}: left out, because it cannot be read" for name in ("cut.jpg", "gone.jpg")
    ]


def test_a_prefix_with_nothing_under_it_is_an_error():
    with pytest.raises(ValidationError, match="no files under s3://photos/out/"):
        in_s3("s3://photos/out")
