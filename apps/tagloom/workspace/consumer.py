"""The workspace's WebSocket: who is on it, and the order of what goes over it."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import orjson
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.http import Http404

from tagloom.galleries.models import Image
from tagloom.workspace.batches import may_join, reply_in_batch
from tagloom.workspace.credentials import NO_ACCESS, SIGNED_OUT, Credential
from tagloom.workspace.desk import Desk, parse
from tagloom.workspace.screens import Json
from tagloom.workspace.threads import in_thread
from tagloom.workspace.watcher import News, Watcher

logger = logging.getLogger(__name__)

TRY_AGAIN_LATER = 1013

# Refreshes are made one at a time, and rest several times as long as they took. So a new model
# for a large crowd does not hold up answers.
REST, LONGEST_REST_S = 4, 0.2
_refreshing = asyncio.Lock()
_telling = asyncio.Lock()  # likewise for a new vocabulary, which is too cheap to need a rest


class WorkspaceConsumer(AsyncWebsocketConsumer):
    desk: Desk
    credential: Credential

    def __init__(self) -> None:
        super().__init__()
        self.turn = asyncio.Lock()  # so that a refresh never overtakes a newer reply
        self.lacks_vocabulary = False
        self.outdated: Image | None = None  # as it was fetched for the screen
        self.pushing: asyncio.Task[None] | None = None
        self.closing: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in self.scope["headers"]}
        if "authorization" not in headers and not _is_from_our_page(headers):
            await self.close()
            return
        # Accepted first, because a browser is not told why a handshake was refused.
        await self.accept()
        credential = await in_thread(
            Credential.of, headers.get("authorization", ""), self.scope["cookies"]
        )
        if credential is None:
            self.end(SIGNED_OUT)
            return
        slug = self.scope["url_route"]["kwargs"]["slug"]
        self.credential, self.desk = credential, await in_thread(Desk, credential.user, slug)
        await Watcher.subscribe(self.desk.project_id, self)
        await self._send(await in_thread(self.desk.vocabulary))

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:  # also after a fault, when `disconnect` is not called
            if hasattr(self, "desk"):
                Watcher.unsubscribe(self.desk.project_id, self)
            for task in filter(None, (self.pushing, self.closing)):
                task.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first tidy connections on its one shared thread, where none is used.
        await self._guarded(getattr(self, get_handler_name(message))(message))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self.closing:
            return
        message = parse(text_data or bytes_data or "")
        async with self.turn:
            reply = await reply_in_batch(self.desk, message) if may_join(message) else None
            reply = reply or await in_thread(self.desk.reply, message)
        await self._send(reply)

    def end(self, code: int) -> None:
        """Nothing more is taken, so that what the page sends again keeps its order."""
        self.closing = self.closing or asyncio.create_task(self.close(code))

    def hear(self, news: News) -> None:
        self.lacks_vocabulary |= news.vocabulary
        if self.desk.image and news.concerns(self.desk.image):
            self.outdated = self.desk.image
        if (self.lacks_vocabulary or self.outdated) and (not self.pushing or self.pushing.done()):
            self.pushing = asyncio.create_task(self._guarded(self._push()))

    async def _push(self) -> None:
        while (self.lacks_vocabulary or self.outdated) and not self.closing:
            if self.lacks_vocabulary:
                self.lacks_vocabulary = False
                async with _telling:
                    message = await in_thread(self.desk.vocabulary)
                await self._send(message)
            else:
                await self._refresh()

    async def _refresh(self) -> None:
        await _refreshing.acquire()  # before this socket's turn, so as not to hold up its answers
        started = time.monotonic()
        try:
            async with self.turn:
                outdated, self.outdated = self.outdated, None
                if outdated is not self.desk.image:  # they have had a new screen since
                    return
                message = await in_thread(self.desk.refresh)
        finally:
            rest = min(REST * (time.monotonic() - started), LONGEST_REST_S)
            asyncio.get_running_loop().call_later(rest, _refreshing.release)
        await self._send(message)

    async def _send(self, message: Json) -> None:
        if not self.closing:
            with suppress(OSError):  # the client has gone, which `receive` is about to hear
                await self.send(orjson.dumps(message).decode())

    async def _guarded(self, work: Any) -> None:
        try:
            await work
        except Http404:
            self.end(NO_ACCESS)
        except (DatabaseError, InterfaceError, OSError) as error:
            logger.warning("A socket is closed, since the database or storage fails: %s", error)
            self.end(TRY_AGAIN_LATER)


def _is_from_our_page(headers: dict[str, str]) -> bool:
    """Browsers send our cookie from any site's script, but say truly which site that is."""
    origin = headers.get("origin", "")
    return bool(origin) and (
        origin == settings.PUBLIC_ORIGIN or urlsplit(origin).netloc == headers.get("host")
    )
