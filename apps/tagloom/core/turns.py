"""Let threads run one at a time, unless one is slow.

Threads that compute at once pass the interpreter's lock back and forth at every query, which
can double their cost. With a single thread, one slow call would hold up everybody.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

Result = TypeVar("Result")

LONGEST_TURN_S = 0.03

_turn = asyncio.Lock()


async def in_turn(start: Callable[[], Awaitable[Result]]) -> Result:
    async with _turn:
        work = asyncio.ensure_future(start())
        await asyncio.wait([work], timeout=LONGEST_TURN_S)
    return await work
