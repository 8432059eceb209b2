"""The part of scale.py that times every message of the workspace, as the socket handles them."""

from collections import defaultdict
from pathlib import Path
from typing import Any
from uuid import uuid4

import synthetic
from answers import tag_an_image
from synthetic import MANAGER, SLUG, Timing, median, tag_name, timed

RATIO = 1.5
ROUNDS, REPEATS = 2, 3
TARGETED = ("next", "answer", "submit")


class TimedDesk:
    def __init__(self, username: str, timings: defaultdict[str, list[Timing]]) -> None:
        from tagloom.users.models import User
        from tagloom.workspace import messages  # noqa: F401  (registers the handlers)
        from tagloom.workspace.desk import Desk

        self.desk, self.timings = Desk(User.objects.get(username=username), SLUG), timings

    def __call__(self, kind: str, variant: str = "", **fields: Any) -> Any:
        reply, timing = timed(self.desk.reply, {"type": kind, "id": uuid4().hex} | fields)
        if reply["type"] == "error" or (kind == "next" and not reply["screen"]):
            raise SystemExit(reply.get("detail") or "No image is left. Delete the home.")
        self.timings[f"{kind} {variant}".strip()].append(timing)
        return reply


def do_all_else(call: TimedDesk, reviewer: TimedDesk, image: int) -> None:
    from tagloom.quality.review import Queue

    for kind in ("vocabulary", "history", "active"):
        call(kind)
    for kind in ("open", "back", "frames"):
        call(kind, image=image)
    call("flag", image=image, comment="Blurred")
    call("examples", tags=[tag_name(rank) for rank in range(0, synthetic.TAGS, 25)])
    for tag, variant in [(tag_name(0), "common"), (tag_name(synthetic.TAGS - 1), "rare")]:
        page = [tile["id"] for tile in call("sweep", variant, tag=tag)["tiles"]]
        call("confirm", tag=tag, yes=page[:2], no=page[2:], source="swept")
    for queue in Queue.values:
        reviewer("cases", queue, queue=queue)
    reviewer("decide", image=image, tag=tag_name(1), value=True)


def time_messages(images: int) -> dict[str, list[Timing]]:
    """After a first round that warms the caches."""
    timings: defaultdict[str, list[Timing]] = defaultdict(list)
    call, reviewer = TimedDesk("person-0", timings), TimedDesk(MANAGER, timings)
    do_all_else(call, reviewer, tag_an_image(call))
    timings.clear()
    for image in [tag_an_image(call) for _ in range(images)][:REPEATS]:
        do_all_else(call, reviewer, image)
    return timings


def compare_messages(homes: list[Path], images: int) -> None:
    """The sizes take turns, so that a busy moment of the machine falls on both."""
    timings: defaultdict[str, dict[Path, list[Timing]]] = defaultdict(lambda: defaultdict(list))
    for home in homes * ROUNDS:
        for kind, some in synthetic.in_home(home, time_messages, images // ROUNDS).items():
            timings[kind][home] += some
    for kind, by_home in timings.items():
        small, large = median(by_home[homes[0]]), median(by_home[homes[-1]])
        slowest = max(by_home[homes[-1]]).wall
        print(
            f"{kind}: {small} against {large}, at worst {1000 * slowest:.0f} ms: "
            f"{large.wall / small.wall:.2f} times ({large.cpu / small.cpu:.2f} of CPU)"
            + (f"  OVER {RATIO}" if kind in TARGETED and large.wall > RATIO * small.wall else "")
        )
