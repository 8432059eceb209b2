"""With Redis, a change on any machine wakes the watchers at once.

A nudge says only “look now”. The watchers look by themselves too, so losing Redis loses nothing.
"""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from typing import Any

from django.conf import settings

logger = logging.getLogger(__name__)

CHANNEL = "tagloom"
RETRY_S = 1


def nudge(project_id: int, **_: Any) -> None:
    _outbox(os.getpid()).put(project_id)


@cache
def _outbox(process: int) -> "SimpleQueue[int]":
    """A thread does the sending, so that nobody waits for Redis. Threads do not survive a fork."""
    outbox: SimpleQueue[int] = SimpleQueue()
    threading.Thread(target=_send, args=[outbox], daemon=True).start()
    return outbox


def _send(outbox: "SimpleQueue[int]") -> None:
    import redis

    client = redis.Redis.from_url(settings.REDIS_URL, socket_timeout=1, socket_connect_timeout=1)
    while True:
        project_ids = {outbox.get(), *(outbox.get() for _ in range(outbox.qsize()))}
        try:
            for project_id in project_ids:
                client.publish(CHANNEL, project_id)
        except redis.RedisError:
            time.sleep(RETRY_S)


async def listen(wake: Callable[[int], None]) -> None:
    import redis.asyncio

    is_lost = False
    while True:
        try:
            client = redis.asyncio.Redis.from_url(settings.REDIS_URL, socket_timeout=None)
            async with client, client.pubsub(ignore_subscribe_messages=True) as nudges:
                await nudges.subscribe(CHANNEL)
                is_lost = False
                async for message in nudges.listen():
                    wake(int(message["data"]))
        except (redis.RedisError, OSError) as error:
            if not is_lost:
                logger.warning("Redis is lost, so workspaces refresh a little later: %s", error)
            is_lost = True
            await asyncio.sleep(RETRY_S)
