"""Tell open workspaces when something that they show has changed, in whichever process.

Every change moves a counter in the project's `Revision`, in the same transaction. Watching that
row needs no broker and no extra write, and cannot miss a notice.
"""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from django.conf import settings
from django.db import DatabaseError, InterfaceError

from tagloom.galleries.models import Image
from tagloom.projects.models import Revision
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.workspace import nudges
from tagloom.workspace.credentials import Credential, lapsed
from tagloom.workspace.screens import NEIGHBOURS_EACH_SIDE
from tagloom.workspace.threads import in_thread

logger = logging.getLogger(__name__)

INTERVAL_S, SHORTEST_INTERVAL_S = 0.25, 0.05
ACCESS_INTERVAL_S = 1
OFFSETS = [n for n in range(-NEIGHBOURS_EACH_SIDE, NEIGHBOURS_EACH_SIDE + 1) if n]
MANY = 1000  # changed images; beyond that, every workspace is refreshed


@dataclass(frozen=True)
class News:
    vocabulary: bool
    revision: Revision
    everywhere: bool
    # When each changed image was changed, by its gallery and position.
    places: Mapping[tuple[int, int], int]
    renamed: bool = False  # or merged, retired or brought back

    def concerns(self, image: Image) -> bool:
        """Whether a screen that was made when this image was fetched is outdated."""
        then, now = image.project.revision, self.revision
        if self.renamed or then.training < now.training or then.order < now.order:
            return True
        return (self.everywhere and then.results < now.results) or any(
            self.places.get((image.gallery_id, image.position + offset), 0) > then.results
            for offset in OFFSETS
        )


class Listener(Protocol):
    credential: Credential

    def hear(self, news: News) -> None: ...

    def end(self, code: int) -> None: ...


class Watcher:
    """Watches one project for as long as this process has a workspace open in it."""

    running: dict[int, "Watcher"] = {}
    listening: asyncio.Task[None] | None = None

    def __init__(self, seen: Revision, tags: Vocabulary) -> None:
        self.seen, self.tags = seen, tags
        self.listeners: set[Listener] = set()
        self.nudged = asyncio.Event()
        self.access_checked_at = time.monotonic()
        self.task = asyncio.create_task(self._watch())

    @classmethod
    async def subscribe(cls, project_id: int, listener: Listener) -> None:
        """Subscribe before reading what to show, and no change can fall in between."""
        if project_id not in cls.running:
            revision = await in_thread(Revision.read, project_id)
            tags = await in_thread(vocabulary_at, revision)
            cls.running[project_id] = cls.running.get(project_id) or cls(revision, tags)
        cls.running[project_id].listeners.add(listener)
        if settings.REDIS_URL and cls.listening is None:
            cls.listening = asyncio.create_task(nudges.listen(cls._wake))

    @classmethod
    def unsubscribe(cls, project_id: int, listener: Listener) -> None:
        if watcher := cls.running.get(project_id):
            watcher.listeners.discard(listener)
            if not watcher.listeners:
                cls.running.pop(project_id).task.cancel()

    @classmethod
    def _wake(cls, project_id: int) -> None:
        if watcher := cls.running.get(project_id):
            watcher.nudged.set()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(SHORTEST_INTERVAL_S)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.nudged.wait(), INTERVAL_S - SHORTEST_INTERVAL_S)
            self.nudged.clear()
            try:
                await self._check_access()
                news = await in_thread(self._look)
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Could not look for changes: %s", error)
                continue
            if news:
                for listener in self.listeners:
                    listener.hear(news)

    async def _check_access(self) -> None:
        if time.monotonic() - self.access_checked_at < ACCESS_INTERVAL_S:
            return
        self.access_checked_at = time.monotonic()
        listeners = {listener.credential: listener for listener in self.listeners}
        for credential, code in (await in_thread(lapsed, list(listeners), self.seen.pk)).items():
            listeners[credential].end(code)

    def _look(self) -> News | None:
        seen, now = self.seen, Revision.objects.filter(pk=self.seen.pk).first()
        if now is None:
            return None
        vocabulary, changed = now.vocabulary != seen.vocabulary, now.results - seen.results
        places = {}
        if 0 < changed <= MANY:
            images = Image.objects.filter(project=now.pk, revision__gt=seen.results)
            rows = images.values_list("gallery", "position", "revision")
            places = {(gallery, position): revision for gallery, position, revision in rows}
        tags = vocabulary_at(now) if vocabulary else self.tags
        renamed = vocabulary and not _only_adds(self.tags, tags)
        self.seen, self.tags = now, tags
        moved = changed or (now.training, now.order) != (seen.training, seen.order)
        return (
            News(vocabulary, now, changed > MANY, places, renamed) if vocabulary or moved else None
        )


def _only_adds(before: Vocabulary, after: Vocabulary) -> bool:
    """New tags are frequent, and outdate no screen."""
    same_names = after.names[: len(before)] == before.names
    return same_names and after.rules.replaced == before.rules.replaced
