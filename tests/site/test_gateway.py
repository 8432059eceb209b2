import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagloom.site import gateway


def echo(environ, start_response):
    environ["wsgi.input"].read()
    start_response("200 OK", [])
    return [b"part"] * 100


async def upload(application, *, stalls_at=None):
    replies = []

    async def receive():
        if stalls_at == "sending":
            await asyncio.Event().wait()
        return {"type": "http.request", "body": b"file"}

    async def send(message):
        if stalls_at == "reading":
            await asyncio.Event().wait()
        replies.append(message.get("body", b""))

    scope = {"type": "http", "http_version": "1.1", "method": "POST", "query_string": b""}
    scope |= {"path": "/api/v1/projects/birds/files/", "headers": [(b"content-length", b"4")]}
    await application(scope, receive, send)
    return b"".join(replies)


@pytest.mark.parametrize("stalls_at", ["sending", "reading"])
def test_stalled_transfers_give_up_their_threads(monkeypatch, stalls_at):
    monkeypatch.setattr(gateway, "PATIENCE_S", 0.3)
    application = gateway.Gateway(echo)

    async def all_at_once():
        stalled = [upload(application, stalls_at=stalls_at) for _ in range(4)]
        return await asyncio.wait_for(asyncio.gather(*stalled, upload(application)), 30)

    with ThreadPoolExecutor(1) as thread:  # Playwright keeps a loop running on the main one
        assert thread.submit(asyncio.run, all_at_once()).result() == [b""] * 4 + [b"part" * 100]
