"""From each image's neighbours to its probabilities, scores and row of the table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagloom.engine.arrays import Bools, Floats, Ints, top
from tagloom.engine.labels import Labels
from tagloom.engine.neighbours import Neighbours, chunks, positions
from tagloom.engine.preannotations import Preannotations, RarityBoost, rarity
from tagloom.engine.progress import Progress, silent
from tagloom.engine.tagprop.sigmoids import Sigmoids
from tagloom.engine.tagprop.spaces import sample
from tagloom.engine.tagprop.votes import observed, votes

FITTING_IMAGES = 6000
EXPLAINING_NEIGHBOURS = 8


@dataclass(frozen=True)
class Carried:
    """What each labelled image passes on, as sparse (labelled images, tags) matrices.

    Where a row was shaped by other images' labels, an image would get its own labels back. So the
    one at position i is shown `without_fold[i % folds]`, which was made without them.
    """

    matrix: csr_array
    without_fold: tuple[csr_array, ...] = ()

    def votes(self, neighbours: Neighbours, labels: Labels, own: Ints) -> tuple[Floats, Bools]:
        """The votes for the images at positions `own`, or -1, and whether any other has the tag."""
        voted = np.empty((len(own), labels.tags), np.float32)
        supported = np.empty(voted.shape, np.bool_)
        folds = len(self.without_fold)
        shown = np.where(own >= 0, own % max(folds, 1), folds)
        for number, matrix in enumerate([*self.without_fold, self.matrix]):
            rows = np.flatnonzero(shown == number)
            voted[rows] = votes(neighbours.of_images(rows), labels, matrix)
            supported[rows] = _supported(matrix, own[rows])
        return voted, supported


@dataclass(frozen=True)
class Propagation:
    neighbours: Neighbours  # of every image, among the labelled ones
    labelled_rows: Ints
    labels: Labels
    carried: Carried
    sigmoids: Sigmoids
    boost: RarityBoost

    @classmethod
    def fit(
        cls,
        neighbours: Neighbours,
        labelled_rows: Ints,
        labels: Labels,
        carried: Carried,
        seed: int,
    ) -> Self:
        """Fit the sigmoids and the boost to a sample of the labelled images."""
        chosen = sample(labels.images, FITTING_IMAGES, seed)
        own = labels.of_images(chosen)
        truth = own.positives().toarray() > 0
        voted, supported = carried.votes(
            neighbours.of_images(labelled_rows[chosen]), labels, chosen
        )
        sigmoids = Sigmoids.fit(voted, truth, observed(own) & supported)
        probabilities = sigmoids.probabilities(voted) * supported
        boost = RarityBoost.choose(probabilities, rarity(labels.positive_counts()), truth)
        return cls(neighbours, labelled_rows, labels, carried, sigmoids, boost)

    def predict(self, rows: Ints | slice) -> tuple[Floats, Floats]:
        """Probabilities and scores, both (rows, tags)."""
        own = positions(self.labelled_rows, len(self.neighbours.index))[rows]
        voted, supported = self.carried.votes(self.neighbours.of_images(rows), self.labels, own)
        probabilities = self.sigmoids.probabilities(voted) * supported
        scores = self.boost.scores(probabilities, rarity(self.labels.positive_counts()))
        return probabilities, scores

    def table(self, keep: int, progress: Progress = silent) -> Preannotations:
        images, parts = len(self.neighbours.index), []
        for chunk in list(chunks(images, self.labels.tags)) or [slice(0, 0)]:
            probabilities, scores = self.predict(chunk)
            tags, nearby = top(scores, keep), self.neighbours.of_images(chunk)
            parts.append(
                Preannotations(
                    tags,
                    np.take_along_axis(probabilities, tags, axis=1),
                    np.take_along_axis(scores, tags, axis=1),
                    self.labelled_rows[nearby.index[:, :EXPLAINING_NEIGHBOURS]],
                    nearby.weights()[:, :EXPLAINING_NEIGHBOURS].copy(),
                )
            )
            progress(chunk.stop / images if images else 1)
        return Preannotations.joined(parts)


def _supported(carried: csr_array, own: Ints) -> Bools:
    """(images, tags): whether any image but this one, at position `own` or -1, carries the tag."""
    carriers = (carried > 0).astype(np.int32)
    others = np.tile(carriers.sum(axis=0, dtype=np.int32), (len(own), 1))
    others[own >= 0] -= carriers[own[own >= 0]].toarray()
    supported: Bools = others > 0
    return supported
