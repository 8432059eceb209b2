"""Simulated annotators on sockets against a real `tagloom serve`, with retraining on.

    python benchmarks/sockets.py --home FOLDER
    FSYNC=on .ci/with-postgresql python benchmarks/sockets.py --home FOLDER

Each answers once a second, and after ten answers also submits and takes the next image. With
--preloading they lease ahead as the page does, which costs a second screen for each image.

The project starts with 10,000 finished images and scale.py's models, in a home of its own or in the
empty database that DATABASE_URL names. With a long --seconds this is the test for flat memory.
"""

import argparse
import asyncio
import math
import os
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import httpx
import numpy as np
import orjson
import synthetic
from synthetic import SLUG, SMALL, megabytes
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

ANSWERS_AN_IMAGE = 10
JOINING_A_SECOND = 50
PATIENCE_S = 30
RESTARTS, REPORTS = 3, 10


def make_sessions(count: int) -> list[str]:
    from django.test import Client

    from tagloom.projects.models import Membership
    from tagloom.users.services import create_user

    project, cookies = synthetic.project(), []
    for number in range(count):
        user, client = create_user(f"simulated-{number}"), Client()
        Membership.objects.create(project=project, user=user)
        client.force_login(user)
        cookies.append(f"tagloom_session={client.cookies['tagloom_session'].value}")
    return cookies


def start_retraining() -> None:
    """The answers would take a while to call for it, and a short run must meet it too."""
    from tagloom.jobs.services import enqueue
    from tagloom.suggestions.training import retrain

    enqueue(retrain, synthetic.project().pk)


def stored() -> tuple[int, Counter[str]]:
    """The simulated annotators' answers, and the jobs that have run."""
    from tagloom.annotations.models import Answer
    from tagloom.jobs.models import Job

    answers = Answer.objects.filter(user__username__startswith="simulated-").count()
    jobs = Job.objects.exclude(started_at=None)
    return answers, Counter(f"{job.title}: {job.error or 'started'}" for job in jobs)


@dataclass
class Server:
    pid: int
    url: str
    first_page_s: float

    def web_processes(self, count: int) -> list[str]:
        """The supervisor starts them before the worker."""
        return children(self.pid)[:count]

    def worker_processes(self) -> list[str]:
        found = children(self.pid)[-1:]
        for each in found:
            found += children(each)
        return found


def children(process: int | str) -> list[str]:
    return Path(f"/proc/{process}/task/{process}/children").read_text().split()


@contextmanager
def serving(home: Path, processes: int) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("tagloom"), "serve", f"--port={port}"]
    with httpx.Client(base_url=(url := f"http://127.0.0.1:{port}"), trust_env=False) as client:
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, f"--processes={processes}"],
            env=os.environ | {"TAGLOOM_HOME": str(home)},
            stdout=subprocess.DEVNULL,
        )
        try:
            while process.poll() is None:
                with suppress(httpx.ConnectError):
                    client.get("/sign-in/", timeout=PATIENCE_S).raise_for_status()
                    break
                time.sleep(0.02)
            else:
                raise SystemExit("The server did not start.")
            yield Server(process.pid, url, time.perf_counter() - started)
        finally:
            process.terminate()
            process.wait()


class RefusedError(Exception):
    pass


@dataclass
class Crowd:
    url: str
    starts: float  # when all have joined, and the measuring begins
    ends: float
    preloading: bool
    waits: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: Counter[str] = field(default_factory=Counter)
    answered: int = 0

    async def take_part(self, cookie: str, number: int) -> None:
        await asyncio.sleep(number / JOINING_A_SECOND)
        address = f"{self.url.replace('http', 'ws', 1)}/projects/{SLUG}/socket/"
        try:
            async with connect(
                address,
                origin=self.url,
                additional_headers={"Cookie": cookie},
                open_timeout=PATIENCE_S,
                proxy=None,
                max_queue=None,
            ) as line:
                await self._work(line, np.random.default_rng(number))
        except (OSError, WebSocketException, RefusedError) as error:
            self.errors[repr(error)] += 1

    async def _work(self, line: Any, random: np.random.Generator) -> None:
        due, left = time.monotonic() + random.random(), random.integers(ANSWERS_AN_IMAGE) + 1
        state = screen = (await self._call(line, "next"))["screen"]
        ahead = await self._preload(line, screen) if self.preloading else None
        while (due := due + 1) < self.ends and time.monotonic() < self.ends:
            await asyncio.sleep(due - time.monotonic())
            best, image_id = state["suggestions"][0], screen["image"]["id"]
            change = {"tag": best["tag"], "value": random.random() < 0.4, "source": best["source"]}
            state = await self._call(line, "answer", image=image_id, changes=[change])
            self.answered += 1
            if not (left := left - 1):
                await self._call(line, "submit", image=image_id)
                asking = (
                    self._call(line, "open", image=ahead) if ahead else self._call(line, "next")
                )
                state = screen = (await asking)["screen"]
                ahead = await self._preload(line, screen) if ahead else None
                left = ANSWERS_AN_IMAGE

    async def _preload(self, line: Any, screen: Any) -> int:
        reply = await self._call(line, "next", holding=[screen["image"]["id"]])
        return reply["screen"]["image"]["id"]

    async def _call(self, line: Any, kind: str, **fields: Any) -> Any:
        started = time.monotonic()
        async with asyncio.timeout(PATIENCE_S):
            await line.send(orjson.dumps({"type": kind, "id": uuid4().hex} | fields), text=True)
            while "id" not in (reply := orjson.loads(await line.recv(decode=False))):
                pass
        if started >= self.starts:
            self.waits[kind].append(1000 * (time.monotonic() - started))
        if reply["type"] == "error" or (kind == "next" and not reply["screen"]):
            raise RefusedError(reply.get("detail") or "No image was given.")
        return reply


def spread(waits: list[float]) -> str:
    half, most, longest = np.percentile(waits or [math.nan], [50, 95, 100])
    return f"median {half:.1f} ms, 95th percentile {most:.1f} ms, longest {longest:.0f} ms"


def cpu_seconds(processes: list[str]) -> float:
    fields = (Path(f"/proc/{p}/stat").read_text().rpartition(")")[2].split() for p in processes)
    # With the children that have ended.
    return sum(int(ticks) for each in fields for ticks in each[11:15]) / os.sysconf("SC_CLK_TCK")


async def watch(crowd: Crowd, web: list[str]) -> None:
    await asyncio.sleep(crowd.starts - time.monotonic())
    for _ in range(REPORTS):
        before, count = time.monotonic(), len(crowd.waits["answer"])
        theirs, ours = cpu_seconds(web), time.process_time()
        await asyncio.sleep((crowd.ends - crowd.starts) / REPORTS)
        waits, span = crowd.waits["answer"][count:], time.monotonic() - before
        print(
            f"{time.monotonic() - crowd.starts:5.0f} s: {len(waits) / span:.0f} answers a second, "
            f"{spread(waits)}; web {'+'.join(f'{megabytes(process=p):.0f}' for p in web)} MB and "
            f"{(cpu_seconds(web) - theirs) / span:.0%} of a core, "
            f"this script {(time.process_time() - ours) / span:.0%}",
            flush=True,
        )


async def load(
    url: str, web: list[str], cookies: list[str], seconds: int, preloading: bool
) -> Crowd:
    starts = time.monotonic() + len(cookies) / JOINING_A_SECOND + 3
    crowd = Crowd(url, starts, starts + seconds, preloading)
    people = (crowd.take_part(cookie, number) for number, cookie in enumerate(cookies))
    await asyncio.gather(watch(crowd, web), *people)
    return crowd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, required=True, help="as for scale.py")
    parser.add_argument("--annotators", type=int, default=500)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--processes", type=int, default=1, help="web processes")
    parser.add_argument("--preloading", action="store_true")
    arguments = parser.parse_args()
    people, seconds, processes = arguments.annotators, arguments.seconds, arguments.processes
    models, database = synthetic.small_models(arguments.home), os.environ.get("DATABASE_URL", "")
    waiting = people * (seconds // ANSWERS_AN_IMAGE + 30)  # each also starts a run of their own

    with TemporaryDirectory(dir=arguments.home) as name:
        home = Path(name)
        synthetic.in_home(home, synthetic.seed, SMALL, waiting, models, database=database)
        cookies = synthetic.in_home(home, make_sessions, people, database=database)
        restarts = []
        for _ in range(RESTARTS - 1):
            with serving(home, processes) as server:
                restarts.append(server.first_page_s)
        with serving(home, processes) as server:
            time.sleep(1)
            web = server.web_processes(processes)
            restart = statistics.median([*restarts, server.first_page_s])
            print(f"Restart to first page: median {restart:.2f} s (target 2)")
            print(f"Web process, idle: {megabytes(process=web[0]):.0f} MB (target 130)", flush=True)
            synthetic.in_home(home, start_retraining, database=database)
            began, before = time.monotonic(), cpu_seconds(server.worker_processes())
            crowd = asyncio.run(load(server.url, web, cookies, seconds, arguments.preloading))
            share = (cpu_seconds(server.worker_processes()) - before) / (time.monotonic() - began)
            print(f"The worker, retraining included: {share:.0%} of a core (target 25%)")
        answers, jobs = synthetic.in_home(home, stored, database=database)

    for kind, waits in crowd.waits.items():
        print(f"{kind}: {len(waits) / seconds:.0f} a second, {spread(waits)}")
    everything = [wait for waits in crowd.waits.values() for wait in waits]
    print(f"All messages: {spread(everything)} (target: 95th percentile 50)")
    print(f"Answers: {crowd.answered:,} acknowledged, {answers:,} stored")
    print(f"Errors: {dict(crowd.errors) or 'none'}. Jobs: {dict(jobs) or 'none'}.")


if __name__ == "__main__":
    main()
