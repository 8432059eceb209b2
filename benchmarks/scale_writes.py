"""Time every writing call, with the jobs that it starts, and the commands, at two sizes.

    python benchmarks/scale_writes.py --home FOLDER

The seeded homes are those of scale.py. Each part works on a copy, and they take about half an hour
in all. Only the parts `learning` and `seeing` run the jobs that train or need the image model.
"""

import argparse
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import scale_services
import scale_steps
import synthetic
from synthetic import MANAGER, SLUG, SMALL
from watching import Cost, Measure, command, watching

CALL_S, WAIT_S, LEEWAY = 0.3, 0.1, 2
MODEL_JOBS = ("retrain", "embed_tags", "preannotate", "train", "tag_picture")
PARTS = scale_steps.PARTS | scale_services.PARTS


class Caller:
    """Makes calls as the manager, and then does the worker's part."""

    def __init__(self, measure: Measure, scratch: Path) -> None:
        from django.test import Client

        from tagloom.users.models import User
        from tagloom.users.services import create_token

        self.measure, self.scratch, self.costs = measure, scratch, dict[str, Cost]()
        manager = User.objects.get(username=MANAGER)
        self.bearer = {"Authorization": f"Bearer {create_token(manager, uuid4().hex).secret}"}
        self.client = Client(headers={"Host": "localhost"})
        self.client.force_login(manager)

    def __call__(self, title: str, request: str, body: Any = None, *, form: bool = False) -> Any:
        """`request` is a method and a path, which without a leading slash is the project's."""
        method, _, path = request.partition(" ")
        address = "/api/v1" + (path if path.startswith("/") else f"/projects/{SLUG}/{path}")
        options = {} if form else {"content_type": "application/json"}
        send = getattr(self.client, method.lower())
        reply = self.time(title, lambda: send(address, body or {}, headers=self.bearer, **options))
        if reply.status_code >= 300:
            raise SystemExit(f"{request} answers {reply.status_code}: {reply.content[:300]!r}")
        self.work(title)
        return reply.json() if reply.get("Content-Type") == "application/json" else None

    def page(self, path: str) -> None:
        address = f"/admin/project/{SLUG}/{path}"
        self.client.get(address)
        title = f"The page {path.strip('0123456789/')}"
        if (status := self.time(title, self.client.get, address).status_code) != 200:
            raise SystemExit(f"{address} answers {status}.")

    def command(self, title: str, *words: object) -> None:
        self.time(f"{title}, command", command, *words)
        self.work(title)

    def work(self, title: str) -> None:
        from tagloom.jobs.kinds import Unwatched
        from tagloom.jobs.models import Job, State
        from tagloom.jobs.runner import see_through

        queued = Job.objects.filter(state=State.QUEUED).order_by("pk")
        while job := queued.first():
            if job.kind in MODEL_JOBS:
                job.delete()
                continue
            queued.filter(pk=job.pk).update(not_before=job.created_at)
            if error := self.time(f"{title}, job {job.kind}", see_through, job, Unwatched()).error:
                raise SystemExit(f"{job.kind} has failed: {error}")

    def time(self, title: str, work: Callable[..., Any], *arguments: Any) -> Any:
        """A step that is repeated keeps its last time, so that the first can warm the caches."""
        result, self.costs[title] = self.measure(work, *arguments)
        return result


def run_part(name: str, scratch: Path) -> dict[str, Cost]:
    with watching() as measure:
        call = Caller(measure, scratch)
        call.page("")  # loads what a running server has loaded
        call.work("The dashboard")
        call.costs.clear()
        PARTS[name](call)
    return call.costs


def on_a_copy(home: Path, part: str) -> dict[str, Cost]:
    with TemporaryDirectory(dir=home.parent) as name:
        copy = shutil.copytree(home, Path(name, "home"))
        os.sync()
        return synthetic.in_home(copy, run_part, part, Path(name))


def verdict(title: str, small: Cost, large: Cost, growth: float) -> str:
    is_call = ", job" not in title and ", command" not in title
    faults = {
        "SLOW": is_call and large.timing.wall > CALL_S,
        "GROWS": large.timing.cpu > max(LEEWAY * growth * small.timing.cpu, CALL_S),
        "BLOCKS": large.wait > WAIT_S,
    }
    return " ".join(fault for fault, found in faults.items() if found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, required=True, help="has a home for each size")
    parser.add_argument("--sizes", type=int, nargs="+", default=[SMALL, 10 * SMALL])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    sizes = arguments.sizes
    homes = [synthetic.seeded_home(arguments.home, size) for size in sizes]
    for part in arguments.parts:
        costs = [on_a_copy(home, part) for home in homes]
        print(f"\n{part}: seconds at {sizes[0]:,} and {sizes[-1]:,} images; then MB and ms of wait")
        for title, large in costs[-1].items():
            small = costs[0].get(title, large)
            print(
                f"{title:<56}{small.timing.wall:8.3f}{large.timing.wall:8.3f}{large.megabytes:6.0f}"
                f"{1000 * large.wait:6.0f} {verdict(title, small, large, sizes[-1] / sizes[0])}",
                flush=True,
            )


if __name__ == "__main__":
    main()
