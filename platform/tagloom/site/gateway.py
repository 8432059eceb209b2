"""Between the network and Django's threads, of which there are few: a slow client gets none."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any, cast

import orjson
from a2wsgi import WSGIMiddleware
from a2wsgi.wsgi import build_environ
from django.conf import settings

from tagloom.core.turns import Threads, in_turn

MAX_UPLOAD_BYTES = 20 * 10**9
PATIENCE_S = 60
DOWNLOADS = ("/file/", "/original/")
UPLOADS = ("/imports/", "/files/", "/archives/", "/tag-picture/")


class Gateway:
    """An ordinary request and its reply cross the network without a thread.

    Large files are streamed, on threads of their own.
    """

    def __init__(self, application: Any) -> None:
        self.application, self.threads = application, Threads(8, "request")
        self.bulky = WSGIMiddleware(application, workers=4)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        path, length = scope["path"], int(dict(scope["headers"]).get(b"content-length", 0))
        # The API knows its caller before it reads a body, so only there may one be large.
        is_bulky = path.startswith("/api/v1/") and path.endswith(DOWNLOADS + UPLOADS)
        limit = MAX_UPLOAD_BYTES if is_bulky and length else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length > limit:
            return await _refuse(send, limit)
        if is_bulky and length:
            return await self._transfer(scope, receive, send)

        body, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > limit:
                return await _refuse(send, limit)
        if body and not length:  # it came in chunks, and Django goes by the length
            scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % len(body))]

        async def replay() -> Any:
            return {"type": "http.request", "body": bytes(body)}

        if is_bulky:
            return await self._transfer(scope, replay, send)
        start = partial(self.threads.run, partial(self._respond, scope, bytes(body)))
        # A GET is mostly for a file, and waits for storage more than it computes.
        head, content = await (start() if scope["method"] == "GET" else in_turn(start))
        await send({"type": "http.response.start"} | head)
        await send({"type": "http.response.body", "body": content})
        return None

    async def _transfer(self, scope: Any, receive: Any, send: Any) -> None:
        """A client that stalls is given up, so that its thread comes free."""
        stalled = False

        async def unless_stalled(step: Callable[..., Awaitable[Any]], *arguments: Any) -> Any:
            nonlocal stalled
            if not stalled:
                with suppress(TimeoutError):
                    return await asyncio.wait_for(step(*arguments), PATIENCE_S)
            stalled = True
            return {"type": "http.disconnect"}

        await self.bulky(scope, partial(unless_stalled, receive), partial(unless_stalled, send))

    def _respond(self, scope: Any, body: bytes) -> tuple[dict[str, Any], bytes]:
        """All in one trip to a thread. Streaming takes four, which cost a short call dearly."""
        head: dict[str, Any] = {}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            head["status"] = int(status[:3])
            head["headers"] = [
                (name.lower().encode(), value.strip().encode("latin-1")) for name, value in headers
            ]

        environ = build_environ(scope, cast(Any, io.BytesIO(body)))
        with closing(self.application(environ, start_response)) as content:
            return head, b"".join(content)


async def _refuse(send: Any, limit: int) -> None:
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    body = orjson.dumps({"detail": f"The body is larger than {limit:,} bytes."})
    await send({"type": "http.response.body", "body": body})
