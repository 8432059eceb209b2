"""LWTP's steps in order, with their settings chosen on held-out labelled images."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.lwtp.distances import Distances
from tagloom.engine.lwtp.inputs import Collection, Steps
from tagloom.engine.lwtp.local_weights import Claims, LocalWeights
from tagloom.engine.lwtp.preprocessing import Balance, preprocess
from tagloom.engine.lwtp.supplement import supplemented
from tagloom.engine.metrics import mean_average_precision
from tagloom.engine.neighbours import Neighbours
from tagloom.engine.progress import Progress, silent
from tagloom.engine.tagprop.metric import NEIGHBOURS
from tagloom.engine.tagprop.propagation import Carried, Propagation
from tagloom.engine.tagprop.spaces import sample
from tagloom.engine.tagprop.votes import votes

Setting = TypeVar("Setting")

FOLDS = 3
JUDGING_IMAGES = 5000
# The candidates for each setting. The gentlest comes first and wins a tie.
HINT_STRENGTHS = (0.1, 0.3, 1.0)
BALANCES = tuple(Balance(alpha, beta) for beta, alpha in product((8.0, 2.0, 0.5), (3.0, 0.3)))
AREA_POWERS = (0.25, 0.5, 1.0)


@dataclass(frozen=True)
class Settings:
    """What the held-out images chose; zeros for a step that was off."""

    hint_strength: float
    balance: Balance
    area_power: float


@dataclass(frozen=True)
class Trained:
    propagation: Propagation
    local_weights: LocalWeights
    settings: Settings


class Trainer:
    """Trains with any choice of steps, and keeps what later choices can share."""

    def __init__(self, collection: Collection, seed: int, most_neighbours: int) -> None:
        self.collection, self.seed = collection, seed
        self.most_neighbours = max(most_neighbours, NEIGHBOURS)
        self.labels, self.rows = collection.labels, collection.labelled_rows
        self._distances: dict[bool, Distances] = {}
        self._label_matrices: dict[tuple[bool, ...], tuple[Carried, float, Balance]] = {}
        self._local_weights: dict[tuple[bool, int], tuple[LocalWeights, float]] = {}

    def train(self, steps: Steps, progress: Progress = silent) -> Trained:
        distances = self.distances(steps)
        progress(0.15)
        neighbours = distances.by_looks_and_tags if steps.tag_distance else distances.by_looks
        progress(0.45)
        carried, hint_strength, balance = self.label_matrix(steps)
        progress(0.75)
        local, area_power = self.local_weights(steps)
        progress(0.95)
        weighted = Carried(
            local.applied(carried.matrix, self.rows),
            tuple(local.applied(matrix, self.rows) for matrix in carried.without_fold),
        )
        nearest = neighbours.first(steps.neighbours)
        propagation = Propagation.fit(nearest, self.rows, self.labels, weighted, self.seed)
        return Trained(propagation, local, Settings(hint_strength, balance, area_power))

    def distances(self, steps: Steps) -> Distances:
        learn = steps.metric_learning
        if learn not in self._distances:
            self._distances[learn] = Distances(
                self.collection, learn, self.most_neighbours, self.seed
            )
        return self._distances[learn]

    def label_matrix(self, steps: Steps) -> tuple[Carried, float, Balance]:
        """The supplemented and preprocessed labels, with the hints' strength and α and β."""
        key = steps.metric_learning, steps.supplement, steps.preprocessing
        if key not in self._label_matrices:
            given, hint_strength = self._supplement(steps)
            carried, balance = self._preprocess(steps, given)
            self._label_matrices[key] = carried, hint_strength, balance
        return self._label_matrices[key]

    def local_weights(self, steps: Steps) -> tuple[LocalWeights, float]:
        """The weights, and the power of the relative area that they are."""
        if not steps.local_weights:
            return LocalWeights(Claims.none(), np.empty(0, np.float32)), 0
        key = steps.metric_learning, steps.cosegmented
        if key not in self._local_weights:
            self._local_weights[key] = self._weigh_regions(steps)
        return self._local_weights[key]

    def _supplement(self, steps: Steps) -> tuple[csr_array, float]:
        hints = self.collection.hints
        if hints is None or not steps.supplement:
            return self.labels.positives(), 0

        def matrix(strength: float) -> csr_array:
            return supplemented(self.labels, strength * hints)

        strength = self._best(steps, HINT_STRENGTHS, matrix, np.arange(self.labels.images))
        return matrix(strength), strength

    def _preprocess(self, steps: Steps, given: csr_array) -> tuple[Carried, Balance]:
        if not steps.preprocessing or not given.nnz:
            return Carried(given), Balance(0, 0)
        features, everyone = self.distances(steps).summary, np.arange(self.labels.images)

        def matrix(balance: Balance, without_fold: int | None = 0) -> csr_array:
            taking_part = everyone[everyone % FOLDS != without_fold]
            return preprocess(given, self.labels.answers, features, balance, taking_part)

        balance = self._best(steps, BALANCES, matrix, everyone[::FOLDS])
        without_fold = tuple(matrix(balance, fold) for fold in range(FOLDS))
        return Carried(matrix(balance, None), without_fold), balance

    def _weigh_regions(self, steps: Steps) -> tuple[LocalWeights, float]:
        positives, names = self.labels.positives(), self.collection.tag_names
        claims = Claims.find(positives, self.rows, self._similar(steps), names, steps.cosegmented)
        unit = LocalWeights(claims, claims.relative_areas(self._descriptors))

        def weights(power: float) -> LocalWeights:
            return replace(unit, weights=unit.weights**power)

        def matrix(power: float) -> csr_array:
            return weights(power).applied(positives, self.rows)

        power = self._best(steps, AREA_POWERS, matrix, np.arange(self.labels.images))
        return weights(power), power

    def _descriptors(self, rows: Ints) -> Floats:
        return self.collection.regions[rows]

    def _similar(self, steps: Steps) -> Neighbours:
        return self.distances(steps).by_looks.first(NEIGHBOURS).of_images(self.rows)

    def _best(
        self,
        steps: Steps,
        candidates: Iterable[Setting],
        matrix: Callable[[Setting], csr_array],
        held_out: Ints,
    ) -> Setting:
        """The candidate whose matrix best predicts the labelled images at positions `held_out`.

        The measure is MAP, which per-tag sigmoids would not change, so none has to be fitted.
        """
        judges = held_out[sample(len(held_out), JUDGING_IMAGES, self.seed)]
        neighbours = self._similar(steps).of_images(judges)
        truth = self.labels.of_images(judges).positives().toarray() > 0
        return max(
            candidates,
            key=lambda each: mean_average_precision(
                votes(neighbours, self.labels, matrix(each)), truth
            ),
        )
