"""Score pre-annotation methods by the five-tag protocol, and compare LWTP's steps."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tagloom.engine import lwtp, metrics
from tagloom.engine.arrays import Floats, Ints, top
from tagloom.engine.lwtp import comparison
from tagloom.engine.lwtp.inputs import TAGPROP
from tagloom.engine.lwtp.training import Trainer
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import PreannotationMethod
from tagloom.suggestions import propagation
from tagloom.suggestions.evaluation.trial import Trial
from tagloom.suggestions.models import LwtpSettings

Row = dict[str, Any]


def score_method(trial: Trial, method: str, progress: Progress) -> Row:
    progress.report(f"Scoring {method}")
    probabilities, scores = _predict(trial, method, progress)
    ranked = top(scores, 15)
    stated = np.take_along_axis(probabilities, ranked, axis=1)
    five = asdict(metrics.five_tag_scores(ranked, trial.truth))
    average_precision = metrics.mean_average_precision(probabilities, trial.truth)
    return {
        "method": method,
        **_measures(five | {"mean_average_precision": average_precision}),
        "ECE": round(metrics.calibration_error(ranked, stated, trial.truth), 3),
    }


def compare_lwtp(trial: Trial, progress: Progress) -> list[Row]:
    steps = replace(
        propagation.steps_of(LwtpSettings.of(trial.training.project)), local_weights=True
    )
    collection, rows = _collection(trial, steps, progress)
    compared = comparison.compare(
        collection,
        rows,
        trial.truth,
        progress=lambda share: progress.report("Comparing LWTP's steps", share),
    )
    return [
        {
            "varied": str(row.varied),
            "method": row.method,
            "K": row.neighbours,
            "SN": row.cosegmented,
        }
        | _measures(asdict(row))
        for row in compared
    ]


def _measures(shares: Row) -> Row:
    return {
        "P": round(100 * shares["precision"], 1),
        "R": round(100 * shares["recall"], 1),
        "F1": round(100 * shares["f1"], 1),
        "N+": shares["recalled_tags"],
        "MAP": round(100 * shares["mean_average_precision"], 1),
    }


def _predict(trial: Trial, method: str, progress: Progress) -> tuple[Floats, Floats]:
    """Probabilities and scores, (held-out images, tags)."""
    if method == PreannotationMethod.FUSED:
        probabilities = np.array([prior.probabilities for prior in trial.fused_priors])
        return probabilities, np.array(
            [each.scores(each.probabilities) for each in trial.fused_priors]
        )
    own = propagation.steps_of(LwtpSettings.of(trial.training.project))
    steps = own if method == PreannotationMethod.LWTP else TAGPROP
    collection, rows = _collection(trial, steps, progress)
    return Trainer(collection, 0, steps.neighbours).train(steps).propagation.predict(rows)


def _collection(
    trial: Trial, steps: lwtp.Steps, progress: Progress
) -> tuple[lwtp.Collection, Ints]:
    finished = trial.training.project.images.filter(finished=True)
    image_ids, collection = propagation.collection_of(trial.training, finished)
    collection = propagation.completed(collection, image_ids, trial.training, steps, progress)
    return collection, np.searchsorted(image_ids, trial.held_out.image_ids)
