"""The fused method's time, memory, latency and index recall on a synthetic project, on one core.

Usage: python benchmarks/fused_scale.py [--images 100000] [--tags 1000]
"""

import argparse
import resource
import statistics
import time
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from tagloom.engine import files, fused
from tagloom.engine.arrays import top, unit_rows
from tagloom.engine.fused.lookalikes import COUNT
from tagloom.engine.labels import NO, YES, Labels
from tagloom.engine.neighbours import nearest
from tagloom.engine.tagprop.spaces import about

DIMENSIONS = 768
GALLERY_SIZE = 100
RECENT = 64


def synthetic(images: int, tags: int) -> fused.Corpus:
    """Each image takes four draws from its gallery's twelve tags, and looks like their sum."""
    rng, rows = np.random.default_rng(0), np.arange(images)
    popularity = 1 / np.arange(10, tags + 10)
    themes = rng.choice(tags, (images // GALLERY_SIZE + 1, 12), p=popularity / popularity.sum())
    chosen = themes[rows[:, None] // GALLERY_SIZE, rng.integers(12, size=(images, 4))]
    present = csr_array(
        (np.ones(chosen.size, bool), (rows.repeat(4), chosen.ravel())), (images, tags)
    )
    looks = unit_rows(rng.standard_normal((tags, DIMENSIONS), np.float32))
    vectors = 0.05 * rng.standard_normal((images, DIMENSIONS), np.float32)
    vectors += present @ looks
    names = unit_rows(0.15 * looks + unit_rows(rng.standard_normal(looks.shape, np.float32)))
    places = fused.Images(rows, unit_rows(vectors), *np.divmod(rows, GALLERY_SIZE))
    return fused.Corpus(places, Labels.finished(present), names)


def milliseconds(call: Callable[[], object]) -> float:
    def once() -> float:
        started = time.process_time()
        call()
        return 1000 * (time.process_time() - started)

    return statistics.median(once() for _ in range(50))


def report_latency(model: fused.Model, corpus: fused.Corpus) -> None:
    images, labels = corpus.images, corpus.labels
    around = labels.answers[:GALLERY_SIZE].tocoo()
    offsets = np.arange(GALLERY_SIZE) - GALLERY_SIZE // 2
    nearby = fused.Nearby(offsets[around.row], around.col, around.data, offsets)
    last = np.arange(labels.images)[-RECENT:]
    latest = last + labels.images, images.vectors[last], labels.of_images(last)
    recent, names = fused.Memory.of(*latest, model.centre), fused.Names.of(corpus.names)

    def prior() -> fused.Prior:
        return model.prior(GALLERY_SIZE // 2, images.vectors[0], names, nearby, recent)

    cached, known = prior(), np.zeros(labels.tags, np.int8)
    known[top(cached.logits, 6)] = [YES, YES, NO, YES, NO, NO]

    def suggest() -> object:
        cached._shifts_by_yes.clear()  # as if each yes were new
        return cached.reasons(known, top(cached.given(known) * (known == 0), 15).tolist())

    print(f"Prior, once an image: {milliseconds(prior):.2f} CPU-ms")
    print(f"Fifteen suggestions with reasons: {milliseconds(suggest):.2f} CPU-ms")


def report_recall(model: fused.Model, corpus: fused.Corpus) -> None:
    keys = about(corpus.images.vectors, model.centre)
    queries = keys[:: max(len(keys) // 200, 1)]
    exact = nearest(queries, keys, COUNT + 1).index[:, 1:]
    found = model.memory.index.search(queries, COUNT + 1).index
    hits = (exact[:, :, None] == found[:, None]).any(axis=2)
    print(f"Index recall: {hits[:, :10].mean():.3f} of 10, {hits.mean():.3f} of {COUNT}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--tags", type=int, default=1000)
    args = parser.parse_args()
    corpus = synthetic(args.images, args.tags)

    started = time.process_time()
    model = fused.fit(corpus, seed=0)
    print(f"Training: {time.process_time() - started:.1f} CPU-s")
    started = time.process_time()
    for prior in model.priors(corpus, corpus.images):
        top(prior.scores(prior.probabilities), 15)
    print(f"Pre-annotating every image: {time.process_time() - started:.1f} CPU-s")
    print(f"Model file: {len(files.dumps(model)) / 2**20:.0f} MB")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    report_latency(model, corpus)
    report_recall(model, corpus)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
