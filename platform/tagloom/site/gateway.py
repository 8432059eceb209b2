"""Between the network and Django's threads, of which there are few: a slow client gets none."""

from typing import Any

import orjson
from a2wsgi import WSGIMiddleware
from django.conf import settings

MAX_UPLOAD_BYTES = 20 * 10**9
DOWNLOADS = ("/file/", "/original/")
UPLOADS = ("/imports/", "/files/", "/archives/", "/tag-picture/")


class Gateway:
    """An ordinary request and its reply cross the network without a thread.

    Large files are streamed, on threads of their own.
    """

    def __init__(self, application: Any) -> None:
        self.quick = WSGIMiddleware(application, workers=8)
        self.bulky = WSGIMiddleware(application, workers=4)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        path, length = scope["path"], int(dict(scope["headers"]).get(b"content-length", 0))
        # The API knows its caller before it reads a body, so only there may one be large.
        is_bulky = path.startswith("/api/v1/") and path.endswith(DOWNLOADS + UPLOADS)
        limit = MAX_UPLOAD_BYTES if is_bulky and length else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length > limit:
            return await _refuse(send, limit)
        if is_bulky and length:
            return await self.bulky(scope, receive, send)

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
            return await self.bulky(scope, replay, send)
        reply: list[Any] = []

        async def keep(message: Any) -> None:
            reply.append(message)

        await self.quick(scope, replay, keep)
        for message in reply:
            await send(message)
        return None


async def _refuse(send: Any, limit: int) -> None:
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    body = orjson.dumps({"detail": f"The body is larger than {limit:,} bytes."})
    await send({"type": "http.response.body", "body": body})
