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
from pathlib import Path
from uuid import uuid4

from tagloom.site.startup import load_django

RARE = range(10, 31)  # positives


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slug")
    parser.add_argument("labels", type=Path)
    parser.add_argument("--tags", type=int, default=20, help="to sweep")
    arguments = parser.parse_args()
    load_django()
    from tagloom.dispatch import sweeps
    from tagloom.exchange.labels import Labels
    from tagloom.exchange.reading import read_label_files
    from tagloom.galleries.sources import Source
    from tagloom.projects.policy import fetch_project
    from tagloom.suggestions.sweeps import Order
    from tagloom.users.services import create_user

    user = create_user(f"simulated-{uuid4().hex[:8]}", admin=True)
    project, role = fetch_project(user, arguments.slug)
    ids, truth = dict(project.images.values_list("path", "pk")), defaultdict(set)
    labels = Labels()
    read_label_files([Source(arguments.labels.name, lambda: arguments.labels.open("rb"))], labels)
    if labels.errors:
        raise SystemExit("\n".join(labels.errors))
    for row in labels.rows:
        for name in row.positive:
            truth[name].add(ids[row.file])

    shown_counts, random_counts, waits = [], [], []
    for name in random.Random(0).sample(
        sorted(name for name in truth if len(truth[name]) in RARE), arguments.tags
    ):
        tag_id, positives = project.tags.get(name=name).pk, truth[name]
        needed, found, shown = math.ceil(0.8 * len(positives)), 0, 0
        while found < needed:
            started = time.perf_counter()
            page = sweeps.claim_page(
                fetch_project(user, project.slug)[0], user, role, tag_id, Order.LIKELY
            )
            values = {image_id: image_id in positives for image_id in page}
            sweeps.confirm(
                project.pk, user, role, tag_id, values, source="swept", message_id=uuid4()
            )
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
