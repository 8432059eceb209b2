"""The results that suggestions need at once, kept in memory and patched as images are finished.

Two parts of a project are held: its latest changes, which no model has been trained on yet, and
the stretches of its galleries where people are working. Neither grows with the project.
"""

from dataclasses import dataclass, field
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from tagloom.annotations.arrays import ROW, Results
from tagloom.galleries.models import Image
from tagloom.projects.models import Revision

RECENT = 256  # images
BLOCK = 512  # positions of a gallery that are read together
MAX_BLOCKS = 1024


@dataclass
class LiveResults:
    project_id: int
    results: int = -RECENT - 1
    order: int = -1
    recent: Results = field(default_factory=lambda: Results(np.empty(0, ROW)))
    blocks: LRUCache[tuple[int, int], Results] = field(default_factory=lambda: LRUCache(MAX_BLOCKS))
    lock: Lock = field(default_factory=Lock)

    def catch_up(self, revision: Revision) -> None:
        with self.lock:
            if revision.order > self.order or revision.results - self.results > RECENT:
                self._start_again()
            elif revision.results > self.results:
                self._patch()
            self.results = max(self.results, revision.results)
            self.order = max(self.order, revision.order)

    def since(self, revision: int) -> Results:
        """The latest of the images that have changed since a model was trained."""
        recent = self.recent
        return recent.where(recent.rows["revision"] > revision)

    def around(self, image: Image, reach: int) -> list[Results]:
        """Blocks that cover at least `reach` positions on each side of the image."""
        first, last = max(image.position - reach, 0) // BLOCK, (image.position + reach) // BLOCK
        with self.lock:
            return [self._block(image.gallery_id, number) for number in range(first, last + 1)]

    def _block(self, gallery_id: int, number: int) -> Results:
        if (gallery_id, number) not in self.blocks:
            stretch = (number * BLOCK, (number + 1) * BLOCK - 1)
            images = Image.objects.filter(gallery=gallery_id, position__range=stretch)
            self.blocks[gallery_id, number] = Results.read(images)
        return self.blocks[gallery_id, number]

    def _start_again(self) -> None:
        self.blocks.clear()
        latest = Image.objects.filter(project=self.project_id).order_by("-revision")[:RECENT]
        self.recent = Results.read(Image.objects.filter(pk__in=latest))

    def _patch(self) -> None:
        changed = Results.changed_since(self.project_id, max(self.results, 0))
        rows, ids = changed.rows, changed.images["id"]
        galleries, numbers = rows["gallery_id"], rows["position"] // BLOCK
        for gallery, number in set(zip(galleries.tolist(), numbers.tolist(), strict=True)):
            if block := self.blocks.get((gallery, number)):
                inside = rows[(galleries == gallery) & (numbers == number)]
                self.blocks[gallery, number] = block.replacing(ids, inside)
        self.results = int(rows["revision"].max(initial=self.results))
        recent = self.recent.replacing(ids, rows)
        self.recent = recent.where(recent.rows["revision"] > self.results - RECENT)


@cached(LRUCache(32), lock=Lock())
def _held(project_id: int) -> LiveResults:
    return LiveResults(project_id)


def live_results(revision: Revision) -> LiveResults:
    """At least as new as `revision`. Call this outside transactions: it keeps what it reads."""
    live = _held(revision.pk)
    live.catch_up(revision)
    return live
