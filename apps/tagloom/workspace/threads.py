import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django.db import close_old_connections

from tagloom.core.turns import in_turn

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_executor = ThreadPoolExecutor(4, thread_name_prefix="socket")


def on_thread(
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> "asyncio.Future[Result]":
    """Channels' `database_sync_to_async` would also test the connection before every call."""

    def call() -> Result:
        try:
            return function(*arguments)
        except Exception:
            close_old_connections()
            raise

    return asyncio.get_running_loop().run_in_executor(_executor, call)


async def in_thread(function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    return await in_turn(lambda: on_thread(function, *arguments))
