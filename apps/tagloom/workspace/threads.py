from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from channels.db import database_sync_to_async

from tagloom.core.turns import in_turn

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# By default every socket would share one thread, and one slow call would stall them all.
_executor = ThreadPoolExecutor(4, thread_name_prefix="socket")


async def in_thread(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    call = database_sync_to_async(function, thread_sensitive=False, executor=_executor)
    return await in_turn(lambda: call(*args, **kwargs))
