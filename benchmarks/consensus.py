"""Accuracy and speed of the consensus, on real crowds' binary votes.

    python benchmarks/consensus.py CROWD/bluebird CROWD/rte CROWD/product

Each folder has `label.csv` (item,worker,label) and `truth.csv` (item,truth), as in
github.com/yuan-li/truth-inference-at-scale. Crowd-Kit is run beside it if it is installed.
"""

import argparse
import math
import resource
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from tagloom.engine.arrays import Bools, Ints
from tagloom.engine.consensus import (
    DEFAULT_WEIGHTS,
    FEWEST_OPINIONS,
    Doubles,
    Vote,
    Votes,
    estimate,
)
from tagloom.engine.screening import FEWEST_PEERS, RECENT, SURE, Record

SHUFFLES = 10


def read_set(folder: Path) -> tuple[Votes, Bools]:
    labels, truths = (
        np.loadtxt(folder / name, np.int64, delimiter=",", skiprows=1)
        for name in ("label.csv", "truth.csv")
    )
    items, voters, yes = labels.T
    truth = dict(truths.tolist())
    votes = Votes(items.copy(), voters.copy(), np.where(yes, Vote.YES, Vote.NO))
    return votes, np.array([truth[item] for item in range(items.max() + 1)], bool)


def only(votes: Votes, kept: Bools | Ints) -> Votes:
    return Votes(votes.items[kept], votes.voters[kept], votes.kinds[kept])


def turns(groups: Ints, seed: int) -> Ints:
    """Each vote's place within its group, in a random order."""
    order = np.lexsort((np.random.default_rng(seed).random(len(groups)), groups))
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places


def majority(votes: Votes) -> Doubles:
    return np.bincount(votes.items, votes.kinds == Vote.YES) / np.bincount(votes.items)


def weighted(votes: Votes) -> Doubles:
    return estimate(votes).probabilities


def as_counted(votes: Votes) -> Doubles:
    """In a project, weights never overrule a unanimous vote."""
    shares = majority(votes)
    return np.where((shares == 0) | (shares == 1), shares, weighted(votes))


def accuracy(probabilities: Doubles, truth: Bools) -> float:
    """In percent. A tie is half right."""
    return 100 * float(np.where(probabilities == 0.5, 0.5, (probabilities > 0.5) == truth).mean())


def cpu_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return 1000 * statistics.median(times)


def all_votes(votes: Votes, truth: Bools) -> None:
    for method in (majority, weighted, as_counted):
        print(f"  {method.__name__}: {accuracy(method(votes), truth):.2f}%")
    ours = cpu_ms(partial(estimate, votes))
    print(f"  {len(votes.items):,} votes in {ours:.1f} CPU-ms")
    if not find_spec("crowdkit"):
        return
    from crowdkit.aggregation import DawidSkene
    from pandas import DataFrame

    yes = (votes.kinds == Vote.YES).astype(int)
    fit = partial(
        DawidSkene().fit_predict,
        DataFrame({"task": votes.items, "worker": votes.voters, "label": yes}),
    )
    right, theirs = accuracy(fit().sort_index().to_numpy(float), truth), cpu_ms(fit)
    print(f"  Crowd-Kit: {right:.2f}% in {theirs:.1f} CPU-ms, {theirs / ours:.0f} times as long")


def few_votes(votes: Votes, truth: Bools) -> None:
    """Keep a few votes an item, and split each worker into strangers who cast a few each."""
    for an_item in (2, 3, 5):
        for a_worker in (2, 5, 20):
            scores = []
            for seed in range(SHUFFLES):
                kept = only(votes, turns(votes.items, seed) < an_item)
                parts = turns(kept.voters, seed + SHUFFLES) // a_worker
                _, voters = np.unique(kept.voters * len(parts) + parts, return_inverse=True)
                sparse = Votes(kept.items, voters, kept.kinds)
                scores.append([accuracy(way(sparse), truth) for way in (as_counted, majority)])
            ours, plain = np.mean(scores, axis=0)
            print(
                f"  Up to {an_item} votes an item and {a_worker} a worker: "
                f"{ours:.1f}%, majority {plain:.1f}% ({ours - plain:+.1f})"
            )


class Replay:
    """Recorded votes, asked for by a project's rules for adaptive overlap. There is no gold.

    Items open in random order. Each gets two votes, and more while in doubt. Weights come from the
    votes so far, and renewing them may put a finished item in doubt again.
    """

    def __init__(self, votes: Votes, seed: int, certainty: float, *, pausing: bool) -> None:
        self.certainty, self.pausing, count = certainty, pausing, votes.items.max() + 1
        self.ranks = np.random.default_rng(seed).permutation(count)
        self.votes = Votes(self.ranks[votes.items], votes.voters, votes.kinds)
        self.left: list[list[int]] = [[] for _ in range(count)]
        for vote in np.argsort(-turns(votes.items, seed)).tolist():
            self.left[self.votes.items[vote]].append(vote)
        self.given: list[int] = []
        self.paused = np.zeros(votes.voters.max() + 1, bool)
        self.weights, self.prior = DEFAULT_WEIGHTS[votes.kinds], 0.0

    def totals(self, values: Doubles | Bools) -> Doubles:
        """The sum for each item, over the votes that were asked for."""
        sums = np.bincount(self.votes.items[self.given], values[self.given], len(self.left))
        return np.asarray(sums, float)

    def run(self) -> Doubles:
        """1 for each item that is found present."""
        items, yes, weighed_at = self.votes.items, self.votes.kinds == Vote.YES, 0
        taken, yeses, trusted, log_odds = np.zeros((4, len(self.left)))
        more = np.ones(len(self.left), bool)
        while True:
            present = np.where((yeses > 0) & (yeses < taken), log_odds > 0, yeses > 0)
            doubted = np.where(present, log_odds, -log_odds) < log_odds_of(self.certainty)
            wanting = more & (doubted | (trusted < FEWEST_OPINIONS))
            if not wanting[item := wanting.argmax()]:
                return np.asarray(present[self.ranks], float)
            vote = self.left[item].pop()
            more[item] = bool(self.left[item])
            if self.paused[self.votes.voters[vote]]:
                continue  # they would not have been given the item
            self.given.append(vote)
            taken[item] += 1
            trusted[item] += 1
            yeses[item] += yes[vote]
            log_odds[item] += self.weights[vote]
            if len(self.given) - weighed_at >= min(max(0.1 * weighed_at, 10), 200):
                weighed_at = len(self.given)
                self.weigh(np.array(self.given)[taken[items[self.given]] > 1])
                if self.pausing:
                    self.screen()
                trusted = self.totals(~self.paused[self.votes.voters])
                log_odds = self.prior + self.totals(self.weights)

    def weigh(self, compared: Ints) -> None:
        crowd = estimate(only(self.votes, compared))
        known = np.tile(crowd.newcomer, (len(self.paused), 1))
        known[: len(crowd.weights)] = crowd.weights
        self.weights, self.prior = known[self.votes.voters, self.votes.kinds], crowd.prior.usual

    def screen(self) -> None:
        """Judge each person's recent votes by those of their peers, where these are sure."""
        items, voters, given = self.votes.items, self.votes.voters, np.array(self.given)
        active, yes = ~self.paused[voters], self.votes.kinds == Vote.YES
        peers = self.totals(active)[items] - 1
        log_odds = self.prior + self.totals(self.weights * active)[items] - self.weights
        sure = (peers >= FEWEST_PEERS) & (np.abs(log_odds) >= log_odds_of(SURE))
        for voter in np.unique(voters[given[active[given]]]):
            record, recent = Record(), given[voters[given] == voter][-RECENT:]
            for vote in recent[sure[recent]]:
                record.images += 1
                record.add(said_yes=bool(yes[vote]), present=bool(log_odds[vote] > 0))
            self.paused[voter] = bool(record.habit())


def log_odds_of(probability: float) -> float:
    return math.log(probability / (1 - probability))


def adaptive(votes: Votes, truth: Bools, certainty: int, shuffles: int) -> None:
    five = [only(votes, turns(votes.items, seed) < 5) for seed in range(shuffles)]
    print(f"  Majority of five: {np.mean([accuracy(majority(v), truth) for v in five]):.1f}%")
    for pausing in (False, True):
        runs = [Replay(votes, seed, certainty / 100, pausing=pausing) for seed in range(shuffles)]
        right = [accuracy(each.run(), truth) for each in runs]
        spent = statistics.mean(len(each.given) / len(truth) for each in runs)
        print(
            f"  Adaptive{', pausing suspects' * pausing}: {statistics.mean(right):.2f}% (standard "
            f"deviation {statistics.stdev(right):.1f}) with {spent:.2f} votes an item"
        )


def simulated(skills: Doubles, count: int, an_item: int, seed: int) -> tuple[Votes, Bools]:
    rng = np.random.default_rng(seed)
    truth, items = rng.random(count) < 0.3, np.repeat(np.arange(count), an_item)
    # Each item's voters are distinct: a random first one, and those after.
    firsts = rng.integers(len(skills), size=count)
    steps = rng.integers(1, len(skills) // an_item + 1, (count, an_item)).cumsum(axis=1)
    voters = (firsts[items] + steps.ravel()) % len(skills)
    yes = truth[items] == (rng.random(len(items)) < skills[voters])
    return Votes(items, voters, np.where(yes, Vote.YES, Vote.NO)), truth


def equal_skills() -> None:
    """The worst case for weights, since there is nothing to learn."""
    for people in (600, 240, 60):
        runs = [simulated(np.full(people, 0.75), 400, 3, seed) for seed in range(SHUFFLES)]
        ours, plain = (
            statistics.mean(accuracy(way(votes), truth) for votes, truth in runs)
            for way in (as_counted, majority)
        )
        print(
            f"Simulated equals, {1200 // people} votes each: "
            f"{ours:.1f}%, majority {plain:.1f}% ({ours - plain:+.1f})"
        )


def at_scale(count: int) -> None:
    votes, truth = simulated(np.linspace(0.5, 0.95, 10_000), count // 5, 5, seed=0)
    started = time.process_time()
    right = accuracy(weighted(votes), truth)
    seconds, usage = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF)
    print(
        f"{count:,} simulated votes: {seconds:.1f} CPU-s, peak {usage.ru_maxrss // 1024} MiB; "
        f"{right:.1f}%, majority {accuracy(majority(votes), truth):.1f}%"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--certainty", type=int, default=85, help="of adaptive overlap, %%")
    parser.add_argument("--shuffles", type=int, default=SHUFFLES, help="of adaptive overlap")
    parser.add_argument("--scale", type=int, default=0, help="time this many simulated votes")
    arguments = parser.parse_args()
    if arguments.scale:
        at_scale(arguments.scale)
    equal_skills()
    for folder in arguments.folders:
        print(folder.name, flush=True)
        votes, truth = read_set(folder)
        all_votes(votes, truth)
        few_votes(votes, truth)
        if len(votes.items) >= 5 * len(truth):
            adaptive(votes, truth, arguments.certainty, arguments.shuffles)


if __name__ == "__main__":
    main()
