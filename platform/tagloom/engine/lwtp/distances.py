"""LWTP's distances between images, each learned and searched once however often it is used."""

from functools import cached_property

import numpy as np

from tagloom.engine.arrays import Floats, unit_rows
from tagloom.engine.lwtp.inputs import Collection
from tagloom.engine.lwtp.tag_space import tag_space
from tagloom.engine.neighbours import Neighbours
from tagloom.engine.tagprop.metric import default_weights, find_neighbours, learn_weights
from tagloom.engine.tagprop.spaces import Space, base_spaces, principal_axes

SUMMARY_DIMENSIONS = 128


class Distances:
    def __init__(self, collection: Collection, learn: bool, count: int, seed: int) -> None:
        """Finds `count` neighbours. Without `learn`, the base distances keep default weights."""
        self.collection, self.learn, self.count, self.seed = collection, learn, count, seed
        self.spaces = base_spaces(collection.blocks, collection.labelled_rows, seed)
        self.weights = self._weigh(self.spaces)

    @cached_property
    def by_looks(self) -> Neighbours:
        return find_neighbours(self.spaces, self.weights, self.collection.labelled_rows, self.count)

    @cached_property
    def by_looks_and_tags(self) -> Neighbours:
        rows, labels = self.collection.labelled_rows, self.collection.labels
        spaces = [*self.spaces, tag_space(self._vectors(), rows, labels, self.seed)]
        return find_neighbours(spaces, self._weigh(spaces), rows, self.count)

    @cached_property
    def summary(self) -> Floats:
        """Equation 5's X: the labelled images as short unit vectors."""
        vectors = self._vectors()[self.collection.labelled_rows]
        return unit_rows(vectors @ principal_axes(vectors, SUMMARY_DIMENSIONS, self.seed))

    def _weigh(self, spaces: list[Space]) -> Floats:
        if not self.learn:
            return default_weights(spaces)
        return learn_weights(
            spaces, self.collection.labelled_rows, self.collection.labels, self.seed
        )

    def _vectors(self) -> Floats:
        """Every image as a unit vector in which the base distances have their weights."""
        pairs = zip(self.spaces, self.weights, strict=True)
        return unit_rows(np.hstack([space.queries * np.sqrt(weight) for space, weight in pairs]))
