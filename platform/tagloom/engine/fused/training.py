"""Fit the fused model: remember the labelled images, then learn from predicting them held out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from tagloom.engine.arrays import NOBODY, Bools, Floats, Ints, sigmoid, top
from tagloom.engine.fused.coupling import Coupling
from tagloom.engine.fused.head import Head
from tagloom.engine.fused.held_out import HeldOut
from tagloom.engine.fused.inputs import OFFSETS, Corpus
from tagloom.engine.fused.memory import Memory
from tagloom.engine.fused.model import Model, runs
from tagloom.engine.fused.names import Names
from tagloom.engine.fused.signals import gather
from tagloom.engine.fused.trust import Examples, Trust
from tagloom.engine.preannotations import RarityBoost, rarity
from tagloom.engine.progress import Progress, silent
from tagloom.engine.tagprop.spaces import centre_of
from tagloom.engine.tagprop.votes import observed


@dataclass(frozen=True, eq=False)
class Situation:
    """What is withheld when a labelled image is predicted, besides its own answers."""

    neighbours: Bools  # by OFFSETS: hidden from the gallery, the lookalikes and the counts
    picture: bool = False
    names: bool = False
    labels: bool = False


FILLING_A_GAP = Situation(OFFSETS == 0)
WORKING_FORWARDS = Situation(OFFSETS >= 0)
IN_A_NEW_GALLERY = Situation(np.ones(len(OFFSETS), bool))
FEATURES_PENDING = Situation(OFFSETS >= 0, picture=True)
NAMES_PENDING = Situation(OFFSETS == 0, names=True)
TAGS_BRAND_NEW = Situation(IN_A_NEW_GALLERY.neighbours, labels=True)

# Leave-one-out alone would teach the model that there is always a labelled twin next door.
SITUATIONS = [
    *[FILLING_A_GAP, WORKING_FORWARDS] * 3,
    IN_A_NEW_GALLERY,
    *[FILLING_A_GAP, WORKING_FORWARDS] * 2,
    FEATURES_PENDING,
    *[FILLING_A_GAP] * 2,
    TAGS_BRAND_NEW,
    NAMES_PENDING,
]

# Bounds on the held-out predictions, which make the cost flat beyond a few thousand images.
TRIALS_PER_IMAGE = 4
TRUST_TRIALS, TRUST_CELLS = 4500, 4_000_000
ALL_TRIALS, ALL_CELLS = 20_000, 20_000_000
TAGS_WITH_PARAMETERS = 1000


@dataclass(frozen=True)
class Trial:
    situation: Situation
    rows: Ints
    signals: Floats


def fit(corpus: Corpus, seed: int, *, threshold: int = 5, progress: Progress = silent) -> Model:
    """`threshold` is the count of yeses at which the conditional RBM takes in a tag."""
    images, labels = corpus.images, corpus.labels
    rng = np.random.default_rng(seed)
    centre = centre_of(images.vectors)
    memory = Memory.of(images.ids, images.vectors, labels, centre, seed)
    model = replace(Model.untrained(len(centre)), centre=centre, memory=memory)
    counts = labels.positive_counts()
    if labels.images < 2 or not counts.any():
        return model
    progress(0.2)

    count = min(TRIALS_PER_IMAGE * labels.images, TRUST_TRIALS, TRUST_CELLS // labels.tags)
    further = min(labels.images, ALL_TRIALS, ALL_CELLS // labels.tags) - count
    order = np.resize(rng.permutation(labels.images), count + max(further, 0))
    trials = list(_trials(model, corpus, order[:count]))
    progress(0.6)
    trust = Trust.fit(_examples(corpus, trials, min(labels.images / count, 1), rng), rng)
    progress(0.8)

    held_out = _held_out(corpus, trust, chain(trials, _trials(model, corpus, order[count:])))
    boost = RarityBoost.choose(sigmoid(held_out.logits), rarity(counts), held_out.present)
    common = np.sort(top(counts.astype(np.float32), TAGS_WITH_PARAMETERS))
    head = Head.fit(held_out.of_tags(common[counts[common] > 0]), images.vectors, centre, rng)
    coupling = Coupling.fit(held_out.of_tags(common[counts[common] >= threshold]), rng)
    found = np.take_along_axis(held_out.present, top(held_out.logits, 5), axis=1).sum()
    recall = float(found / max(held_out.present.sum(), 1))
    return Model(centre, memory, trust, head, coupling, boost, recall)


def _trials(model: Model, corpus: Corpus, order: Ints) -> Iterator[Trial]:
    """The signals of the given labelled images, shared out among the situations."""
    images, tags = corpus.images, corpus.labels.tags
    shares = np.array_split(order, len(SITUATIONS))
    for situation, share in zip(SITUATIONS, shares, strict=True):
        memory = Model.untrained(len(model.centre)).memory if situation.labels else model.memory
        names = Names.of(corpus.names * (not situation.names))
        for run in runs(len(share), tags):
            rows = share[run]
            around = corpus.around(images.galleries[rows], images.positions[rows])
            left_out = np.column_stack([rows, around[:, situation.neighbours & (OFFSETS != 0)]])
            evidence = gather(
                images.vectors[rows] * (not situation.picture),
                model.memory.ballots(np.where(situation.neighbours, NOBODY, around), tags),
                names,
                model.centre,
                [(memory, left_out[:, :0] if situation.labels else left_out)],
            )
            yield Trial(situation, rows, evidence.signals)


def _held_out(corpus: Corpus, trust: Trust, trials: Iterable[Trial]) -> HeldOut:
    everyday = (each for each in trials if each.situation in (FILLING_A_GAP, WORKING_FORWARDS))
    scored = [(trial.rows, trust.logits(trial.signals)) for trial in everyday]
    rows, logits = (np.concatenate(each) for each in zip(*scored, strict=True))
    labels = corpus.labels.of_images(rows)
    present = labels.positives().toarray() > 0
    return HeldOut(rows, np.arange(labels.tags), logits, present, observed(labels))


def _examples(
    corpus: Corpus, trials: list[Trial], weight: float, rng: np.random.Generator
) -> Examples:
    """Every yes, and a weighted sample of the absences that keeps the plausible ones.

    An open image's few answers were picked for their tags, so they say little of tags in general.
    """
    parts = []
    for trial in trials:
        labels = corpus.labels.of_images(trial.rows)
        present = labels.positives().toarray() > 0
        plausible = 10 * sigmoid(Trust.linear().logits(trial.signals)) + 8 / labels.tags
        chance = np.where(present, 1, np.minimum(plausible, 1))
        known = observed(labels)
        kept = known & (rng.random(chance.shape) < chance)
        say = np.where(labels.existed, 1, known.mean(axis=1, dtype=np.float32) ** 2)[:, None]
        parts.append((trial.signals[:, kept].T, present[kept], (weight * say / chance)[kept]))
    signals, present, weights = (np.concatenate(each) for each in zip(*parts, strict=True))
    order = rng.permutation(len(present))
    return Examples(signals[order], present[order], weights[order])
