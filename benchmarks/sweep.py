"""How many images a sweep shows to find 80% of a rare tag's positives, beside random order.

A simulated annotator confirms pages from the truth, so use a project that can be thrown away:

    tagloom import SLUG FOLDER --tags TAGS.txt && tagloom train SLUG
    python benchmarks/sweep.py SLUG LABELS.csv
"""

import argparse
import math
import random
import statistics
import time
from collections import defaultdict
from uuid import uuid4

from tagloom.site.startup import load_django

RARE = range(10, 31)  # positives
TAGS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slug")
    parser.add_argument("labels", type=argparse.FileType("rb"))
    arguments = parser.parse_args()
    load_django()
    from tagloom.dispatch import sweeps
    from tagloom.exchange.label_files import read_labels
    from tagloom.projects.policy import fetch_project
    from tagloom.suggestions.sweeps import Order
    from tagloom.users.services import create_user

    user = create_user(f"simulated-{uuid4().hex[:8]}", admin=True)
    project, _ = fetch_project(user, arguments.slug)
    ids, truth = dict(project.images.values_list("path", "pk")), defaultdict(set)
    for row in read_labels(arguments.labels):
        for name in row.positive:
            truth[name].add(ids[row.file])

    shown_counts, random_counts, waits = [], [], []
    for name in random.Random(0).sample(
        sorted(name for name in truth if len(truth[name]) in RARE), TAGS
    ):
        tag_id, positives = project.tags.get(name=name).pk, truth[name]
        needed, found, shown = math.ceil(0.8 * len(positives)), 0, 0
        while found < needed:
            started = time.perf_counter()
            page = sweeps.claim_page(
                fetch_project(user, project.slug)[0], user, tag_id, Order.LIKELY
            )
            values = {image_id: image_id in positives for image_id in page}
            sweeps.confirm(project.pk, user, tag_id, values, source="swept", message_id=uuid4())
            waits.append(time.perf_counter() - started)
            found, shown = found + sum(values.values()), shown + len(page)
        shown_counts.append(shown)
        random_counts.append(needed * (len(ids) + 1) / (len(positives) + 1))  # its expectation
        print(f"{name}: {len(positives)} positives; sweep {shown}, random {random_counts[-1]:.0f}")
    for average in (statistics.median, statistics.mean):
        swept, at_random = average(shown_counts), average(random_counts)
        print(f"{average.__name__}: sweep {swept:.0f}, random {at_random:.0f}")
    print(
        f"Confirming a page and getting the next: median {1000 * statistics.median(waits):.0f} ms"
    )


if __name__ == "__main__":
    main()
