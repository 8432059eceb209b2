import threading
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar, TypeVarTuple

from django.db import close_old_connections

from tagloom.core.turns import Threads, in_turn

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

IDLE_S = 2  # after which a connection is tested before it is used

_last_call = threading.local()
_threads = Threads(4, "socket")


def on_thread(
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Awaitable[Result]:
    """Channels' `database_sync_to_async` would test the connection before every call."""

    def call() -> Result:
        if time.monotonic() - getattr(_last_call, "at", 0) > IDLE_S:
            close_old_connections()
        _last_call.at = time.monotonic()
        try:
            return function(*arguments)
        except Exception:
            close_old_connections()
            raise

    return _threads.run(call)


async def in_thread(function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    return await in_turn(lambda: on_thread(function, *arguments))
