import socket
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook

from tagloom.core.outbound import OutboundError, is_public, post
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
            server.asked_for = self.path
            if server.raw:
                return self.wfile.write(server.raw)
            self.send_response(server.status)
            self.send_header("Retry-After", server.retry_after)
            self.send_header("Location", "/elsewhere")
            return self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status, server.raw, server.retry_after = [], 204, b"", ""
        server.url = f"http://127.0.0.1:{server.server_port}/in"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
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


@pytest.fixture
def hook(project, manager, ann, listener, settings):
    """With two calls waiting."""
    settings.ALLOW_PRIVATE_ADDRESSES = True
    made = manager.post("projects/zoo/webhooks/", url=listener.url, events=["submission.created"])
    for number in range(2):
        ann.submit(image_id(project, number))
    return made


def test_an_address_that_is_gone_is_called_no_more(project, manager, ann, listener, hook):
    listener.status = 410
    deliver.work(project, None)
    ann.submit(image_id(project, 2))
    assert list(Delivery.objects.values_list("due_at", flat=True)) == [None, None]
    assert manager.get("projects/zoo/webhooks/")["results"][0]["events"] == []


def test_a_server_is_given_the_time_that_it_asks_for(project, listener, hook):
    listener.status, hour = 503, timedelta(hours=1)
    for listener.retry_after in ("3600", http_date((timezone.now() + 2 * hour).timestamp())):
        deliver.work(project, None)
    due = Delivery.objects.order_by("pk").values_list("due_at", flat=True)
    assert [round((at - timezone.now()) / hour) for at in due] == [1, 2]


def test_a_reply_that_is_not_http_is_logged(project, listener, hook):
    listener.raw = b"\x15\x03\x01\x00\x02\x02F" * 1000  # as from a port that speaks TLS
    deliver.work(project, None)
    outcome = Delivery.objects.order_by("pk")[0].attempts[0]["outcome"]
    assert "cannot be reached" in outcome
    assert outcome.isprintable()
    assert len(outcome) < 400


def test_an_address_is_called_as_a_browser_would(listener, settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    post(listener.url.replace("//", "//ann:p%40ss@") + "/é?a=1#b", b"{}", {}, 15)
    headers = listener.heard[0][1]
    assert listener.asked_for == "/in/%C3%A9?a=1"
    assert (headers["Authorization"], headers["User-Agent"]) == ("Basic YW5uOnBAc3M=", "Tagloom")


def test_a_password_in_an_address_is_not_shown_again(project, manager, listener):
    url = listener.url.replace("//", "//ann:s3cret@")  # a private address, so the call fails
    hook = manager.post("projects/zoo/webhooks/", url=url, events=["submission.created"])["id"]
    manager.submit(manager.next(project))
    deliver.work(project, None)
    shown = [manager.get(f"projects/zoo/webhooks/{path}") for path in ("", f"{hook}/deliveries/")]
    assert shown[0]["results"][0]["url"] == url.replace("s3cret", "…")
    assert shown[1]["results"][0]["attempts"]
    assert "s3cret" not in str(shown)


def test_a_silent_server_is_given_up(settings):
    settings.ALLOW_PRIVATE_ADDRESSES = True
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(OutboundError, match=r"not answered within 0\.1 s"),
    ):
        post(f"http://127.0.0.1:{silent.getsockname()[1]}", b"{}", {}, 0.1)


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
