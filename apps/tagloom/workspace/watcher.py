"""Tell open workspaces when something that they show has changed, in whichever process.

Every change moves a counter in the project's `Revision`, in the same transaction. Watching that
row needs no broker and no extra write, and cannot miss a notice.
"""

import asyncio
import logging
from dataclasses import dataclass
from typing import Protocol

from django.db import DatabaseError

from tagloom.galleries.models import Image
from tagloom.projects.models import Revision
from tagloom.workspace.screens import NEIGHBOURS_EACH_SIDE
from tagloom.workspace.threads import in_thread

logger = logging.getLogger(__name__)

INTERVAL_S = 0.25
MANY = 1000  # changed images; beyond that, every workspace is refreshed


@dataclass(frozen=True)
class News:
    vocabulary: bool
    everywhere: bool
    places: frozenset[tuple[int, int]]  # the gallery and position of each changed image

    def concerns(self, image: Image) -> bool:
        offsets = range(-NEIGHBOURS_EACH_SIDE, NEIGHBOURS_EACH_SIDE + 1)
        return self.everywhere or any(
            (image.gallery_id, image.position + offset) in self.places
            for offset in offsets
            if offset
        )


class Listener(Protocol):
    def hear(self, news: News) -> None: ...


class Watcher:
    """Watches one project for as long as this process has a workspace open in it."""

    running: dict[int, "Watcher"] = {}

    def __init__(self, seen: Revision) -> None:
        self.seen = seen
        self.listeners: set[Listener] = set()
        self.task = asyncio.create_task(self._watch())

    @classmethod
    async def subscribe(cls, project_id: int, listener: Listener) -> None:
        """Subscribe before reading what to show, and no change can fall in between."""
        revision = await in_thread(Revision.read, project_id)
        if project_id not in cls.running:
            cls.running[project_id] = cls(revision)
        cls.running[project_id].listeners.add(listener)

    @classmethod
    def unsubscribe(cls, project_id: int, listener: Listener) -> None:
        if watcher := cls.running.get(project_id):
            watcher.listeners.discard(listener)
            if not watcher.listeners:
                cls.running.pop(project_id).task.cancel()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(INTERVAL_S)
            try:
                news = await in_thread(self._look)
            except DatabaseError:
                logger.warning("Could not look for changes", exc_info=True)
                continue
            if news:
                for listener in self.listeners:
                    listener.hear(news)

    def _look(self) -> News | None:
        seen, now = self.seen, Revision.objects.filter(pk=self.seen.pk).first()
        if now is None:
            return None
        vocabulary, changed = now.vocabulary != seen.vocabulary, now.results - seen.results
        everywhere = (now.training, now.order) != (seen.training, seen.order) or changed > MANY
        places: frozenset[tuple[int, int]] = frozenset()
        if changed and not everywhere:
            images = Image.objects.filter(project=now.pk, revision__gt=seen.results)
            places = frozenset(images.values_list("gallery", "position"))
        self.seen = now
        return News(vocabulary, everywhere, places) if vocabulary or everywhere or places else None
