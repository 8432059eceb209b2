"""Time the workspace's socket, as one simulated annotator on a running server.

It answers and submits for real, so give it a project that can be thrown away.

    python benchmarks/answers.py http://127.0.0.1:8000 SLUG USERNAME PASSWORD
"""

import argparse
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import httpx
from websockets.sync.client import connect

ANSWERS_AN_IMAGE = 10


def session_cookie(url: str, username: str, password: str) -> str:
    with httpx.Client(base_url=url) as client:
        token = client.get("/sign-in/").cookies["tagloom_csrf"]
        form = {"username": username, "password": password, "csrfmiddlewaretoken": token}
        return f"tagloom_session={client.post('/sign-in/', data=form).cookies['tagloom_session']}"


def tag_an_image(call: Callable[..., Any]) -> int:
    """`call` sends a message of a type, with fields, and returns its reply."""
    state = screen = call("next")["screen"]
    for number in range(ANSWERS_AN_IMAGE):
        best = state["suggestions"][0]
        changes = [{"tag": best["tag"], "value": number < 3, "source": best["source"]}]
        state = call("answer", image=screen["image"]["id"], changes=changes)
    call("submit", image=screen["image"]["id"])
    return screen["image"]["id"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("url", "slug", "username", "password"):
        parser.add_argument(name)
    parser.add_argument("--images", type=int, default=40)
    arguments = parser.parse_args()
    cookie = session_cookie(arguments.url, arguments.username, arguments.password)
    address = f"{arguments.url.replace('http', 'ws', 1)}/projects/{arguments.slug}/socket/"
    milliseconds = defaultdict(list)

    with connect(address, origin=arguments.url, additional_headers={"Cookie": cookie}) as socket:

        def call(kind: str, **fields: Any) -> Any:
            started = time.perf_counter()
            socket.send(json.dumps({"type": kind, "id": uuid4().hex} | fields))
            while "id" not in (reply := json.loads(socket.recv())):
                pass
            milliseconds[kind].append(1000 * (time.perf_counter() - started))
            if reply["type"] == "error":
                raise SystemExit(reply["detail"])
            return reply

        for _ in range(arguments.images):
            tag_an_image(call)

    for kind, times in milliseconds.items():
        cuts = statistics.quantiles(times, n=20)
        print(f"{kind}: median {cuts[9]:.1f} ms, 95th percentile {cuts[18]:.1f} ms")


if __name__ == "__main__":
    main()
