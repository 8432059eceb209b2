"""Labelled sets for the engine benchmarks, from a CSV with `split`, `gallery` and `tags`."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagloom.engine.arrays import Bools, Ints
from tagloom.engine.labels import YES, Answers


@dataclass(frozen=True)
class LabelSet:
    names: list[str]
    answers: Answers  # (images, tags), yes-only
    galleries: Ints
    is_test: Bools


def read_label_set(path: Path) -> LabelSet:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    tags = [set(filter(None, row["tags"].split("|"))) for row in rows]
    names = sorted(set().union(*tags))
    columns = {name: column for column, name in enumerate(names)}
    answers = np.zeros((len(rows), len(names)), np.int8)
    for image, given in enumerate(tags):
        answers[image, [columns[name] for name in given]] = YES
    _, galleries = np.unique([row["gallery"] for row in rows], return_inverse=True)
    return LabelSet(names, answers, galleries, np.array([row["split"] == "test" for row in rows]))
