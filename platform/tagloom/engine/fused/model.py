"""The trained model, and the step from an image to its prior."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagloom.engine.arrays import NOBODY, Floats, Ints
from tagloom.engine.fused.ballots import Ballots
from tagloom.engine.fused.beliefs import Prior
from tagloom.engine.fused.coupling import Coupling
from tagloom.engine.fused.head import Head
from tagloom.engine.fused.inputs import Corpus, Images, Nearby
from tagloom.engine.fused.memory import Memory
from tagloom.engine.fused.names import Names
from tagloom.engine.fused.reasons import Grounds
from tagloom.engine.fused.signals import BROAD, GALLERY, PICTURE, gather
from tagloom.engine.fused.trust import Trust
from tagloom.engine.preannotations import RarityBoost, rarity
from tagloom.engine.tagprop.spaces import about


@dataclass(frozen=True)
class Model:
    centre: Floats  # the mean picture, shrunk towards zero while there are few
    memory: Memory
    trust: Trust
    head: Head
    coupling: Coupling
    boost: RarityBoost
    held_out_recall: float = 0.0  # of the five likeliest tags; 0 if nothing could be held out

    @classmethod
    def untrained(cls, dimensions: int) -> Self:
        """The model of an empty project. It reads tag names, the gallery and recent images."""
        centre = np.zeros(dimensions, np.float32)
        head = Head.zero(dimensions, np.zeros(0, np.int64))
        return cls(
            centre, Memory.empty(dimensions), Trust.linear(), head, Coupling.none(), RarityBoost()
        )

    def prior(
        self,
        image_id: int,
        vector: Floats | None,
        names: Names,
        nearby: Nearby,
        recent: Memory | None = None,
    ) -> Prior:
        """What to expect of one image. `names` may have more tags than the model has met.

        `recent` holds the images submitted since the training, about this model's centre.
        """
        vectors = (np.zeros_like(self.centre) if vector is None else vector)[None]
        return next(self.live_priors(np.array([image_id]), vectors, names, [nearby], recent))

    def live_priors(
        self,
        ids: Ints,
        vectors: Floats,
        names: Names,
        nearby: Sequence[Nearby],
        recent: Memory | None,
    ) -> Iterator[Prior]:
        """The same for many images, in less time than one by one."""
        for run in runs(len(ids), len(names)):
            gallery = Ballots.stacked([each.ballots(len(names)) for each in nearby[run]])
            yield from self._priors(ids[run], vectors[run], gallery, names, recent)

    def priors(self, corpus: Corpus, images: Images) -> Iterator[Prior]:
        """For many images, with the corpus that the model was fitted to around them."""
        tags, names = len(corpus.names), Names.of(corpus.names)
        for run in runs(len(images.ids), tags):
            around = corpus.around(images.galleries[run], images.positions[run])
            gallery = self.memory.ballots(around, tags)
            yield from self._priors(images.ids[run], images.vectors[run], gallery, names)

    def _priors(
        self,
        ids: Ints,
        vectors: Floats,
        gallery: Ballots,
        names: Names,
        recent: Memory | None = None,
    ) -> Iterator[Prior]:
        memories = [self.memory, recent] if recent else [self.memory]
        others = [(memory, memory.rows_of(ids)[:, None]) for memory in memories]
        evidence = gather(vectors, gallery, names, self.centre, others)
        logits = self.trust.logits(evidence.signals)
        # The head cannot forget an image's own answers, so images that it may have met go without.
        unmet = others[0][1] == NOBODY
        logits[:, self.head.columns] += unmet * self.head.shifts(about(vectors, self.centre))
        picture = self.trust.contribution(evidence.signals, PICTURE)
        nearby = self.trust.contribution(evidence.signals, GALLERY)
        alike = evidence.lookalikes
        shares = alike.shares(BROAD)
        for image in range(len(ids)):
            grounds = Grounds(
                picture[image],
                nearby[image],
                alike.ids[image],
                shares[image],
                alike.ballots.of_image(image),
                gallery.of_image(image),
            )
            rare = rarity(evidence.counts[image].astype(np.int64))
            yield Prior(logits[image], rare, grounds, self.coupling, self.boost)


def runs(images: int, tags: int) -> Iterator[slice]:
    """Runs of images short enough for their signals to stay in the processor's cache."""
    step = int(np.clip(20_000 // max(tags, 1), 16, 64))
    return (slice(start, start + step) for start in range(0, images, step))
