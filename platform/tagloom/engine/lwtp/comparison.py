"""The paper's comparisons (its table 1 and figures 3 to 6), as rows of numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from tagloom.engine.arrays import Bools, Ints, top
from tagloom.engine.lwtp.inputs import TAGPROP, Collection, Steps
from tagloom.engine.lwtp.training import Trainer
from tagloom.engine.metrics import TAGS_PER_IMAGE, five_tag_scores, mean_average_precision
from tagloom.engine.progress import Progress, silent

NEIGHBOUR_COUNTS = (10, 25, 50, 100, 200, 400)
COSEGMENTED_COUNTS = (0, 1, 2, 3, 4, 5)

BOTH = "preprocessing and local weights"
# The paper's curves TagProp, M1, M2 and M.
CURVES = {
    "TagProp": TAGPROP,
    "preprocessing": replace(TAGPROP, preprocessing=True),
    "local weights": replace(TAGPROP, local_weights=True),
    BOTH: replace(TAGPROP, preprocessing=True, local_weights=True),
    "all steps": Steps(),
}


class Varied(StrEnum):
    STEPS = "steps"
    NEIGHBOURS = "neighbours"
    COSEGMENTED = "cosegmented"


@dataclass(frozen=True)
class Row:
    """One method's result. Its measures are shares, from 0 to 1."""

    varied: Varied  # the comparison that the row belongs to
    method: str
    neighbours: int
    cosegmented: int
    precision: float
    recall: float
    f1: float
    recalled_tags: int
    mean_average_precision: float


def compare(
    collection: Collection,
    held_out_rows: Ints,
    truth: Bools,
    *,
    neighbour_counts: Sequence[int] = NEIGHBOUR_COUNTS,
    cosegmented_counts: Sequence[int] = COSEGMENTED_COUNTS,
    progress: Progress = silent,
    seed: int = 0,
) -> list[Row]:
    """Train on the labelled rows, and score on others, whose `truth` is (rows, tags)."""
    if set(held_out_rows.tolist()) & set(collection.labelled_rows.tolist()):
        raise ValueError("Held-out images must not be among those trained on.")
    plan = list(_plan(collection.hints is not None, neighbour_counts, cosegmented_counts))
    trainer = Trainer(collection, seed, max(steps.neighbours for _, _, steps in plan))
    rows = []
    for done, (varied, method, steps) in enumerate(plan, 1):
        probabilities, scores = trainer.train(steps).propagation.predict(held_out_rows)
        five = five_tag_scores(top(scores, TAGS_PER_IMAGE), truth)
        rows.append(
            Row(
                varied,
                method,
                steps.neighbours,
                steps.cosegmented,
                five.precision,
                five.recall,
                five.f1,
                five.recalled_tags,
                mean_average_precision(probabilities, truth),
            )
        )
        progress(done / len(plan))
    return rows


def _plan(
    has_hints: bool, neighbour_counts: Sequence[int], cosegmented_counts: Sequence[int]
) -> Iterator[tuple[Varied, str, Steps]]:
    yield Varied.STEPS, "no metric learning", replace(TAGPROP, metric_learning=False)
    alone = {"tag distance": replace(TAGPROP, tag_distance=True)}
    if has_hints:
        alone["supplement"] = replace(TAGPROP, supplement=True)
    for method, steps in ({"TagProp": TAGPROP} | alone | CURVES).items():
        yield Varied.STEPS, method, steps
    for method, steps in CURVES.items():
        for count in neighbour_counts:
            yield Varied.NEIGHBOURS, method, replace(steps, neighbours=count)
    for count in cosegmented_counts:
        yield Varied.COSEGMENTED, BOTH, replace(CURVES[BOTH], cosegmented=count)
