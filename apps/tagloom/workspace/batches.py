"""Answers that wait at the same time are stored together, with the queries and the sync of one."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from django.db import DatabaseError, InterfaceError

from tagloom.core.turns import in_turn
from tagloom.workspace.desk import HANDLERS, Desk
from tagloom.workspace.messages.tagging import answer_all
from tagloom.workspace.screens import Json
from tagloom.workspace.threads import on_thread

LARGEST_BATCH = 32  # which takes less than a turn

Batch = list[tuple[Desk, Json]]

# For each project, the batch that still waits for its turn.
_open: dict[int, tuple[Batch, "asyncio.Task[list[Json] | None]"]] = {}


def may_join(message: Any) -> bool:
    return (
        isinstance(message, dict) and message.get("type") == "answer" and not message.get("create")
    )


async def reply_in_batch(desk: Desk, message: Json) -> Json | None:
    """None if any of the batch is refused. Then each must go alone, which is safe to repeat."""
    if desk.project_id not in _open or len(_open[desk.project_id][0]) == LARGEST_BATCH:
        new: Batch = []
        _open[desk.project_id] = new, asyncio.create_task(_run(desk.project_id, new))
    batch, task = _open[desk.project_id]
    place = len(batch)
    batch.append((desk, message))
    replies = await asyncio.shield(task)
    return None if replies is None else {"type": "reply", "id": message["id"]} | replies[place]


async def _run(project_id: int, batch: Batch) -> list[Json] | None:
    def start() -> Awaitable[list[Json] | None]:
        if project_id in _open and _open[project_id][0] is batch:
            del _open[project_id]
        return on_thread(_answer, batch)

    return await in_turn(start)


def _answer(batch: Batch) -> list[Json] | None:
    shape, _ = HANDLERS["answer"]
    try:
        return answer_all([(desk, shape.run_validation(message)) for desk, message in batch])
    except (DatabaseError, InterfaceError):
        raise
    except Exception:  # it comes again when its message goes alone, and then troubles nobody else
        return None
