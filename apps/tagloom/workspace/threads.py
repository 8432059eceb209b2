from collections.abc import Awaitable, Callable
from typing import TypeVar, TypeVarTuple

from django.db import close_old_connections

from tagloom.core.turns import Threads, in_turn

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_threads = Threads(4, "socket")


def on_thread(
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Awaitable[Result]:
    """Channels' `database_sync_to_async` would also test the connection before every call."""

    def call() -> Result:
        try:
            return function(*arguments)
        except Exception:
            close_old_connections()
            raise

    return _threads.run(call)


async def in_thread(function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    return await in_turn(lambda: on_thread(function, *arguments))
