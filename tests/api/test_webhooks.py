import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.utils import timezone
from standardwebhooks import Webhook

from tagloom.core.outbound import is_public
from tagloom.jobs.runner import run_pending
from tagloom.webhooks.models import Delivery
from tagloom.webhooks.services import deliver
from tests.support.data import image_id


@pytest.fixture
def listener():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.heard.append(
                (self.rfile.read(int(self.headers["Content-Length"])), self.headers)
            )
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status, server.url = (
            [],
            204,
            f"http://127.0.0.1:{server.server_port}/in",
        )
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_events_arrive_signed(project, manager, ann, listener, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    events = ["submission.created", "images.finished", "model.trained", "job.ended"]
    secret = manager.post("projects/zoo/webhooks/", url=listener.url, events=events)["secret"]
    ann.submit(image_id(project, 0), "cat")
    manager.post("projects/zoo/train/")
    run_pending()
    bodies = [Webhook(secret).verify(body, dict(headers)) for body, headers in listener.heard]
    heard = {body["type"]: body["data"] for body in bodies}
    assert heard.keys() == set(events)
    assert (heard["submission.created"]["user"], heard["submission.created"]["tags"]) == (
        "ann",
        ["cat"],
    )
    assert heard["images.finished"]["images"][0]["path"] == "g/0.jpg"


def test_a_failure_is_logged_and_retried_later_with_the_same_id(
    project, manager, ann, listener, settings
):
    settings.ALLOW_PRIVATE_ADDRESSES, listener.status = True, 302
    hook = manager.post("projects/zoo/webhooks/", url=listener.url, events=["submission.created"])
    ann.submit(image_id(project, 0))
    pauses = []
    for listener.status in (302, 500, 200):
        deliver.work(project, None)
        pauses.append((Delivery.objects.get().due_at or timezone.now()) - timezone.now())
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    assert [round(pause.total_seconds() / 5) for pause in pauses] == [1, 12, 0]
    assert len({headers["webhook-id"] for _, headers in listener.heard}) == 1
    [logged] = manager.get(f"projects/zoo/webhooks/{hook['id']}/deliveries/")["results"]
    assert [each["outcome"][-4:-1] for each in logged["attempts"]] == ["302", "500", "200"]
    assert logged["delivered"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_not_called(project, manager, ann, listener, host):
    url = listener.url.replace("127.0.0.1", host)
    manager.post("projects/zoo/webhooks/", url=url, events=["submission.created"])
    ann.submit(image_id(project, 0))
    deliver.work(project, None)
    assert "private address" in Delivery.objects.get().attempts[0]["outcome"]
    assert listener.heard == []


def test_private_addresses_are_known_in_every_spelling():
    private = [
        "10.1.2.3",
        "100.64.0.1",
        "fd00::1",
        "64:ff9b::a01:203",
        "2002:a01:203::",
        "224.0.0.1",
    ]
    assert not any(map(is_public, private))
    assert is_public("1.1.1.1")
