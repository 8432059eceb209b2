"""The RBM against scikit-learn's BernoulliRBM on a label set, and alone at TRECVID's size.

Usage: python benchmarks/rbm.py LABELS.csv
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
from label_sets import read_label_set
from scipy.sparse import csr_array, vstack
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from tagloom.engine import rbm
from tagloom.engine.labels import NO, YES, Labels
from tagloom.engine.rbm_search import choose_settings, ranking_loss

HIDDEN, BATCH, PASSES = 64, 256, 20


def compare(path: Path) -> None:
    data = read_label_set(path)
    labels, truth = Labels.finished(data.answers[~data.is_test]), data.answers[data.is_test]
    known = truth * (np.random.default_rng(0).random(truth.shape) < 0.5)

    def report(name: str, model: rbm.Rbm, seconds: float) -> None:
        rank = np.exp(ranking_loss(model, known, truth, seed=0))
        print(f"{name:32} {seconds:5.2f} CPU-s, hidden tags at rank {rank:.1f} (geometric mean)")

    # scikit-learn gets its best learning rate and its faster kind of input.
    our_seconds, their_seconds = [], []
    inputs = {"sparse": labels.positives(), "dense": labels.positives().toarray()}
    for rate in (0.1, 0.3, 1.0):
        started = time.process_time()
        ours = rbm.train(
            labels, hidden=HIDDEN, weight_decay=1e-4, passes=PASSES, batch=BATCH, seed=0
        )
        our_seconds.append(time.process_time() - started)
        report("Tagloom", ours, our_seconds[-1])
        for kind, visible in inputs.items():
            theirs = BernoulliRBM(
                HIDDEN, learning_rate=rate, batch_size=BATCH, n_iter=PASSES, random_state=0
            )
            started = time.process_time()
            theirs.fit(visible)
            their_seconds.append(time.process_time() - started)
            model = rbm.Rbm(
                theirs.components_.T, theirs.intercept_visible_, theirs.intercept_hidden_
            )
            report(f"scikit-learn, rate {rate}, {kind}", model, their_seconds[-1])
    print(f"Speed ratio: {min(their_seconds) / min(our_seconds):.1f}")

    started, rng = time.process_time(), np.random.default_rng(0)
    for row in known:
        ours.marginals(row, rng)
    print(f"Inference: {1000 * (time.process_time() - started) / len(known):.2f} CPU-ms")

    started = time.process_time()
    settings = choose_settings(labels, seed=0)
    print(f"Search: {settings} in {time.process_time() - started:.1f} CPU-s")


def trecvid_size() -> None:
    """200,000 synthetic images and 345 tags, 16% of them answered and 3% of those with a yes."""
    rng = np.random.default_rng(0)
    themes = rng.beta(0.05, 1.6, (100, 345))
    blocks = []
    for _ in range(40):
        present = rng.random((5000, 345)) < themes[rng.integers(100, size=5000)]
        answered = rng.random(present.shape) < 0.16
        blocks.append(csr_array((np.where(present, YES, NO) * answered).astype(np.int8)))
    labels = Labels.of(vstack(blocks, format="csr"), np.zeros(200_000, np.int64))

    started = time.process_time()
    rbm.train(labels, hidden=HIDDEN, weight_decay=1e-5, passes=PASSES, batch=BATCH, seed=0)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"TRECVID's size: {time.process_time() - started:.1f} CPU-s, peak {megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    with threadpool_limits(1):
        compare(parser.parse_args().labels)
        trecvid_size()
