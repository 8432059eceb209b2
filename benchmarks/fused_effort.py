"""Answers that a simulated annotator needs with each method, on the engine alone.

Usage: python benchmarks/fused_effort.py LABELS.csv [--vectors X.npy --names NAMES.npz] [--cold]

X.npy has one encoder vector for each row of the CSV. NAMES.npz has the arrays `names` and
`vectors`. Without them, as for ESP Game, there are only the labels to go by.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
from label_sets import LabelSet, read_label_set
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from tagloom.engine import fused, metrics, mix, rbm
from tagloom.engine.arrays import Floats, Ints, top, unit_rows
from tagloom.engine.labels import NO, YES, Answers, Labels
from tagloom.engine.local import local_weights
from tagloom.engine.rbm_search import choose_settings
from tagloom.engine.simulation import Effort, Suggest, highest_first, interview

THRESHOLD = 5
COLD_IMAGES, RETRAIN_EVERY, SHOWN = 500, 50, 15


@dataclass
class Project:
    images: fused.Images
    names: Floats
    answers: Answers  # (images, tags), zero until an image is submitted
    submitted: list[int]

    def images_at(self, rows: Ints | list[int]) -> fused.Images:
        return fused.Images(
            *(getattr(self.images, each.name)[rows] for each in fields(self.images))
        )

    def corpus(self, rows: list[int]) -> fused.Corpus:
        return fused.Corpus(self.images_at(rows), Labels.finished(self.answers[rows]), self.names)

    def nearby(self, row: int) -> fused.Nearby:
        rows = np.array(self.submitted, np.int64)
        rows = rows[self.images.galleries[rows] == self.images.galleries[row]]
        offsets = self.images.positions[rows] - self.images.positions[row]
        entries = csr_array(self.answers[rows]).tocoo()
        return fused.Nearby(offsets[entries.row], entries.col, entries.data, offsets)


# Trains on the project as it stands, and returns what sets the method to work on a row.
Method = Callable[[Project], Callable[[int], Suggest]]


def fused_method(project: Project) -> Callable[[int], Suggest]:
    trained = len(project.submitted)
    model = fused.fit(project.corpus(project.submitted), seed=0)
    names = fused.Names.of(project.names)

    def on_image(row: int) -> Suggest:
        since = project.corpus(project.submitted[trained:])
        recent = fused.Memory.of(since.images.ids, since.images.vectors, since.labels, model.centre)
        vector = project.images.vectors[row]
        prior = model.prior(row, vector, names, project.nearby(row), recent)
        return highest_first(prior.given)

    return on_image


def paper_method(project: Project, sources: tuple[str, ...]) -> Callable[[int], Suggest]:
    labels = project.corpus(project.submitted).labels
    counts, rng = labels.positive_counts().astype(np.float32), np.random.default_rng(0)
    common = np.flatnonzero(counts >= THRESHOLD) if "rbm" in sources else np.zeros(0, np.int64)
    settings = choose_settings(labels.of_tags(common), seed=0)
    model = rbm.train(
        labels.of_tags(common), hidden=settings.hidden, weight_decay=settings.weight_decay, seed=0
    )

    def on_image(row: int) -> Suggest:
        nearby = project.nearby(row)
        local = local_weights(nearby.offsets, nearby.columns, nearby.answers, labels.tags)

        def suggest(known: Answers, count: int) -> list[int]:
            scores = {"local": local, "rbm": np.zeros_like(local)}
            scores["rbm"][common] = model.marginals(known[common], rng)
            rankings = [
                mix.best(scores[source], (known == 0) & (scores[source] > 0), count, source)
                for source in sources
            ]
            filler = mix.best(counts, known == 0, count, "frequency")
            turn = np.count_nonzero(known)
            return [each.column for each in mix.mix(rankings, filler, count, turn=turn)]

        return suggest

    return on_image


METHODS: dict[str, Method] = {
    "fused": fused_method,
    "rbm": partial(paper_method, sources=("rbm",)),
    "local": partial(paper_method, sources=("local",)),
    "paper": partial(paper_method, sources=("rbm", "local")),
}


def warm(project: Project, method: Method, data: LabelSet, rows: Ints) -> Iterator[list[int]]:
    on_image = method(project)
    return (interview(on_image(row), data.answers[row] == YES) for row in rows)


def cold(project: Project, method: Method, data: LabelSet, rows: Ints) -> Iterator[list[int]]:
    project.answers[:], project.submitted = 0, []
    for start in range(0, len(rows), RETRAIN_EVERY):
        on_image = method(project)
        for row in rows[start : start + RETRAIN_EVERY]:
            asked = interview(on_image(row), data.answers[row] == YES)
            project.answers[row, asked[:SHOWN]] = NO
            project.answers[row, data.answers[row] == YES] = YES
            project.submitted.append(row)
            yield asked


def preannotation_scores(project: Project, data: LabelSet, rows: Ints) -> str:
    started, corpus = time.process_time(), project.corpus(project.submitted)
    model = fused.fit(corpus, seed=0)
    seconds, truth = time.process_time() - started, data.answers[rows] == YES
    priors = list(model.priors(corpus, project.images_at(rows)))
    probabilities = np.array([prior.probabilities for prior in priors])
    ranked = top(np.array([prior.scores(prior.probabilities) for prior in priors]), SHOWN)
    five = metrics.five_tag_scores(ranked, truth)
    error = metrics.calibration_error(ranked, np.take_along_axis(probabilities, ranked, 1), truth)
    return (
        f"P {100 * five.precision:.1f}, R {100 * five.recall:.1f}, F1 {100 * five.f1:.1f}, "
        f"N+ {five.recalled_tags}, ECE {error:.3f}, trained in {seconds:.1f} CPU-s"
    )


def prepare(data: LabelSet, args: argparse.Namespace) -> tuple[Project, Ints]:
    """The project, and the rows to be tagged in it."""
    images, tags = data.answers.shape
    rng, rows = np.random.default_rng(0), np.arange(images)
    vectors, names = np.zeros((images, 1), np.float32), np.zeros((tags, 1), np.float32)
    if args.vectors:
        texts = np.load(args.names)
        by_name = dict(zip(texts["names"], texts["vectors"], strict=True))
        vectors = unit_rows(np.load(args.vectors))
        names = unit_rows(np.array([by_name[name] for name in data.names]))
    if args.codes:
        noise = unit_rows(rng.standard_normal(names.shape, np.float32))
        names = unit_rows(names.mean(axis=0) + 0.5 * noise)
    galleries, positions = data.galleries, rows.copy()
    if args.shuffle:
        galleries, positions = np.zeros_like(rows), rng.permutation(images)

    held_out = ~data.is_test & (rng.random(images) < 1 / 9) if args.validate else data.is_test
    training, wanted = ~data.is_test & ~held_out, rows[held_out]
    if args.cold:
        each = math.ceil(COLD_IMAGES / (galleries.max() + 1))
        skipped = each if args.validate else 0
        members = (rows[galleries == gallery] for gallery in np.unique(galleries))
        wanted = np.sort(np.concatenate([some[skipped : skipped + each] for some in members]))
        positions[wanted] = np.arange(len(wanted))
    places = fused.Images(rows, vectors, galleries, positions)
    return Project(places, names, data.answers * training[:, None], list(rows[training])), wanted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--vectors", type=Path)
    parser.add_argument("--names", type=Path)
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=["fused", "rbm"])
    parser.add_argument("--cold", action="store_true", help="start from no labels")
    parser.add_argument("--shuffle", action="store_true", help="one gallery in random order")
    parser.add_argument("--codes", action="store_true", help="tag names that mean nothing")
    parser.add_argument("--validate", action="store_true", help="score other rows, for tuning")
    parser.add_argument("--preannotate", action="store_true", help="also score five tags an image")
    args = parser.parse_args()

    data = read_label_set(args.labels)
    project, rows = prepare(data, args)
    if args.preannotate:
        print("fused:", preannotation_scores(project, data, rows))
    for name in args.methods:
        interviews = (cold if args.cold else warm)(project, METHODS[name], data, rows)
        effort = Effort.of(interviews, data.answers[rows] == YES)
        print(f"{name}: 80% in {effort.answers_for(0.8):.2f}, 90% in {effort.answers_for(0.9):.2f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
