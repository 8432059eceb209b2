"""Let threads run one at a time, unless one is slow.

Threads that compute at once pass the interpreter's lock back and forth at every query, which
can double their cost. With a single thread, one slow call would hold up everybody.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

LONGEST_TURN_S = 0.03

_turn = asyncio.Lock()


async def in_turn(start: Callable[[], Awaitable[Result]]) -> Result:
    async with _turn:
        work = asyncio.ensure_future(start())
        await asyncio.wait([work], timeout=LONGEST_TURN_S)
    return await work


class Threads:
    """Gives a call to the first thread that is free.

    A plain pool goes round them all, and SQLite forgets its cache when another connection writes.
    """

    def __init__(self, count: int, name: str) -> None:
        self.free: asyncio.PriorityQueue[int] = asyncio.PriorityQueue()
        self.threads = [ThreadPoolExecutor(1, name) for _ in range(count)]
        for number in range(count):
            self.free.put_nowait(number)

    async def run(self, call: Callable[[], Result]) -> Result:
        number = await self.free.get()
        work = asyncio.get_running_loop().run_in_executor(self.threads[number], call)
        work.add_done_callback(lambda _: self.free.put_nowait(number))
        return await asyncio.shield(work)  # a thread stays busy when its caller gives up
