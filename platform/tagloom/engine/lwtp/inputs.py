"""What LWTP is trained on, and which of its steps run."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.sparse import csr_array

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.labels import Labels
from tagloom.engine.tagprop.metric import NEIGHBOURS


@dataclass(frozen=True)
class Collection:
    blocks: Sequence[Floats]  # each kind of feature, (images, any)
    regions: Floats  # (images, regions.LENGTH); only the labelled rows are read
    labelled_rows: Ints
    labels: Labels  # one row for each of `labelled_rows`
    tag_names: Sequence[str]
    hints: csr_array | None = None  # shaped like the labels, from 0 to 1


@dataclass(frozen=True)
class Steps:
    supplement: bool = True  # does nothing without hints
    preprocessing: bool = True
    metric_learning: bool = True
    tag_distance: bool = True
    local_weights: bool = True
    neighbours: int = NEIGHBOURS  # the paper's K
    cosegmented: int = 3  # the paper's SN

    def __post_init__(self) -> None:
        if self.neighbours < 1 or self.cosegmented < 0:
            raise ValueError("LWTP needs at least one neighbour, and SN cannot be negative.")


TAGPROP = Steps(supplement=False, preprocessing=False, tag_distance=False, local_weights=False)
