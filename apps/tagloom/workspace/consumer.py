"""The workspace's WebSocket: who is on it, and the order of what goes over it."""

import asyncio
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import orjson
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import Http404, HttpRequest

from tagloom.users.models import User
from tagloom.workspace.desk import Desk
from tagloom.workspace.screens import Json
from tagloom.workspace.threads import in_thread
from tagloom.workspace.watcher import News, Watcher

# Close codes. The page keeps its unsent answers after either.
SIGNED_OUT = 4401
NO_ACCESS = 4403

SIGN_IN_CHECK_S = 2

# Refreshes go one at a time, so that a new model for a large crowd does not hold up answers.
_refreshing = asyncio.Lock()


class ClosingError(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


class WorkspaceConsumer(AsyncWebsocketConsumer):
    desk: Desk

    def __init__(self) -> None:
        super().__init__()
        self.turn = asyncio.Lock()  # so that a refresh never overtakes a newer reply
        self.outdated: set[Callable[[], Json]] = set()
        self.pushing: asyncio.Task[None] | None = None
        self.sign_in_checked_at = time.monotonic()

    async def connect(self) -> None:
        if not self._is_from_our_page():
            await self.close()
            return
        # Accepted first, because a browser is not told why a handshake was refused.
        await self.accept()
        try:
            self.desk = await in_thread(self._open_desk)
        except ClosingError as error:
            await self.close(error.code)
            return
        await Watcher.subscribe(self.desk.project_id, self)
        await self._respond(self.desk.vocabulary)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:  # also after a fault, when `disconnect` is not called
            if hasattr(self, "desk"):
                Watcher.unsubscribe(self.desk.project_id, self)
            if self.pushing:
                self.pushing.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first tidy connections on its one shared thread. `in_thread` does that.
        await getattr(self, get_handler_name(message))(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if hasattr(self, "desk"):
            await self._respond(lambda: self.desk.reply(text_data or bytes_data or ""))

    def hear(self, news: News) -> None:
        if news.vocabulary:
            self.outdated.add(self.desk.vocabulary)
        if self.desk.image and news.concerns(self.desk.image):
            self.outdated.add(self.desk.refresh)
        if self.outdated and (self.pushing is None or self.pushing.done()):
            self.pushing = asyncio.create_task(self._push())

    async def _push(self) -> None:
        while self.outdated:
            async with _refreshing:
                await self._respond(self.outdated.pop())

    async def _respond(self, compose: Callable[[], Json]) -> None:
        async with self.turn:
            try:
                message = await in_thread(self._if_allowed, compose)
            except ClosingError as error:
                await self.close(error.code)
            else:
                await self.send(orjson.dumps(message).decode())

    # What follows runs in a thread.

    def _if_allowed(self, compose: Callable[[], Json]) -> Json:
        if time.monotonic() - self.sign_in_checked_at > SIGN_IN_CHECK_S:
            self.desk.user, self.sign_in_checked_at = self._signed_in_user(), time.monotonic()
        try:
            return compose()
        except Http404 as error:
            raise ClosingError(NO_ACCESS) from error

    def _open_desk(self) -> Desk:
        try:
            return Desk(self._signed_in_user(), self.scope["url_route"]["kwargs"]["slug"])
        except Http404 as error:
            raise ClosingError(NO_ACCESS) from error

    def _signed_in_user(self) -> User:
        """Read afresh each time, so that signing out or a new password also ends this socket."""
        request = HttpRequest()
        request.session = SessionStore(self.scope["cookies"].get(settings.SESSION_COOKIE_NAME))
        user = auth.get_user(request)
        if not isinstance(user, User):
            raise ClosingError(SIGNED_OUT)
        return user

    def _is_from_our_page(self) -> bool:
        """Browsers send our cookie from any site's script, but say truly which site that is."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin", "")
        return bool(origin) and (
            origin == settings.PUBLIC_URL or urlsplit(origin).netloc == headers.get(b"host")
        )
