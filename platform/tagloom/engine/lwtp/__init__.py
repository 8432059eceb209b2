"""Local-weighted tag propagation (Niu, Li, Mo and Ma): TagProp on improved, weighted labels."""

from dataclasses import dataclass

from tagloom.engine.lwtp.inputs import Collection, Steps
from tagloom.engine.lwtp.local_weights import LocalWeights
from tagloom.engine.lwtp.training import Settings, Trainer
from tagloom.engine.preannotations import Preannotations
from tagloom.engine.progress import Progress, between, silent

__all__ = ["Collection", "Model", "Steps", "train"]

ALL_STEPS = Steps()


@dataclass(frozen=True)
class Model:
    table: Preannotations
    local_weights: LocalWeights
    settings: Settings


def train(
    collection: Collection,
    steps: Steps = ALL_STEPS,
    *,
    keep: int = 50,
    progress: Progress = silent,
    seed: int = 0,
) -> Model:
    """The `keep` best tags of every image; a labelled image is predicted from the others."""
    trained = Trainer(collection, seed, steps.neighbours).train(steps, between(progress, 0, 0.9))
    table = trained.propagation.table(keep, between(progress, 0.9, 1))
    return Model(table, trained.local_weights, trained.settings)
