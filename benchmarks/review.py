"""How many of the first review suggestions point at a label that was corrupted on purpose.

A share of the training labels are each swapped for a tag that the image lacks, which leaves one
wrong label and one missing. It makes projects, so give it a data folder that can be thrown away:

    TAGLOOM_HOME=SCRATCH python benchmarks/review.py COREL5K
"""

import argparse
import random
from pathlib import Path

from trial_projects import Tags, make_project, read_tags

from tagloom.site.startup import load_django, migrate

FIRST = 100


def corrupted(truth: Tags, share: float, rng: random.Random, *, uniform: bool) -> Tags:
    """Wrong tags are drawn as often as they are used, so that rarity does not give them away."""
    pairs = [(file, tag) for file, tags in truth.items() for tag in tags]
    pool = [tag for _, tag in pairs]
    pool = sorted(set(pool)) if uniform else pool
    labels = {file: list(tags) for file, tags in truth.items()}
    for file, tag in rng.sample(pairs, round(share * len(pairs))):
        while (wrong := rng.choice(pool)) in (*truth[file], *labels[file]):
            pass
        labels[file][labels[file].index(tag)] = wrong
    return labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=0.05)
    parser.add_argument("--uniform", action="store_true", help="draw all wrong tags equally often")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    load_django()
    migrate()
    from tagloom.jobs.kinds import Unwatched
    from tagloom.quality.review import Queue, cases, waiting
    from tagloom.suggestions.suspicions import find_suspicions

    truth, rng = read_tags(arguments.folder, "train"), random.Random(arguments.seed)
    labels = corrupted(truth, arguments.share, rng, uniform=arguments.uniform)
    project = make_project(arguments.folder, truth, labels, set().union(*truth.values()))
    find_suspicions.work(project, Unwatched())

    swapped = sum(len(set(labels[file]).difference(truth[file])) for file in truth)
    print(f"{swapped} of {sum(map(len, truth.values()))} labels on {len(truth)} images swapped")
    for queue in (Queue.WRONG, Queue.MISSING):
        found = cases(project.pk, queue, 0, waiting(project.pk, queue).count())
        right = [case.present != (case.tag in truth[case.image.path]) for case in found]
        print(
            f"{queue}: {sum(right[:FIRST])} of the first {len(right[:FIRST])}; "
            f"{sum(right)} of all {len(right)}"
        )


if __name__ == "__main__":
    main()
