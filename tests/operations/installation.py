"""A whole installation, seen only from outside, and a crowd that keeps answering in it."""

import asyncio
import itertools
import json
import random
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from uuid import UUID, uuid4

import httpx
import psycopg
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tests.support.processes import TAGLOOM, Server, new_installation, wait_until

TAGS = ("cat", "dog", "sun")


class Installation:
    """The project `zoo` with its people. `prefix` is a command through which Tagloom is run."""

    def __init__(self, folder, images=40, people=4, prefix=(), **settings):
        self.folder, self.home, self.prefix = folder, folder / "home", prefix
        self.env = new_installation(self.home) | settings
        seed = [*prefix, sys.executable, "-m", "tests.operations.seed", str(images), str(people)]
        root = Path(__file__).parents[2]
        printed = subprocess.check_output(seed, env=self.env | {"PYTHONPATH": str(root)})
        (_, self.root_token), *self.people = json.loads(printed).items()

    def serve(self, *options, **settings):
        command = (*self.prefix, TAGLOOM, "serve", *options)
        return Server(self.folder / "tagloom.log", command, self.env | settings)

    def api(self, server):
        headers = {"Authorization": f"Bearer {self.root_token}"}
        hooks = {"response": [httpx.Response.raise_for_status]}
        url = f"{server.url}/api/v1/"
        return httpx.Client(base_url=url, headers=headers, event_hooks=hooks, timeout=30)

    def query(self, sql):
        url = self.env["DATABASE_URL"]
        opened = psycopg.connect(url) if url else sqlite3.connect(self.home / "tagloom.sqlite3")
        with closing(opened) as database:
            return database.execute(sql).fetchall()

    def count(self, rows):
        return self.query(f"SELECT count(*) FROM {rows}")[0][0]

    def is_well(self, server):
        """It is ready, and its worker takes a new job to the end."""
        wait_until(lambda: httpx.get(f"{server.url}/readyz", timeout=30).is_success)
        api = self.api(server)
        job = api.post("projects/zoo/train/").json()["id"]
        wait_until(lambda: api.get(f"jobs/{job}/").json()["state"] in ("done", "failed"), 120)
        assert api.get(f"jobs/{job}/").json()["error"] == ""
        return True


class Crowd:
    """Everyone answers over a socket and, like the page, repeats a message until it has a reply."""

    def __init__(self, installation, *servers, pause=0.1):
        self.installation, self.servers, self.pause = installation, servers, pause
        listed = installation.api(servers[0]).get("projects/zoo/images/").json()["results"]
        self.images = [image["id"] for image in listed]
        self.replies, self.breaks = Counter(), Counter()  # by person
        self.answers, self.submissions = [], set()  # the acknowledged ones
        self.failure, self.leaving = None, False

    def __enter__(self):
        self.thread = threading.Thread(target=asyncio.run, args=[self._run()], daemon=True)
        self.thread.start()
        self.carries_on(1, since=Counter())
        return self

    def __exit__(self, kind, *_):
        self.leaving = True
        if kind is None:
            self.leave()

    def leave(self):
        """Each person first gets the reply to what they have sent."""
        self.leaving = True
        self.thread.join(60)
        assert not self.failure, self.failure
        assert not self.thread.is_alive()

    def carries_on(self, replies=5, since=None):
        """Wait until every single person has had that many more replies."""
        since = self.replies if since is None else since
        goal = Counter({user: since[user] + replies for user, _ in self.installation.people})
        wait_until(lambda: self.failure or self.replies.copy() >= goal, 120)
        assert not self.failure, self.failure

    def everyone_was_cut_off(self):
        return len(self.breaks) == len(self.installation.people)

    def assert_all_is_stored_once(self):
        query = self.installation.query
        rows = query(
            "SELECT message_id, user_id, image_id, name, value FROM annotations_answer "
            "JOIN projects_tag ON projects_tag.id = tag_id WHERE message_id IS NOT NULL"
        )
        assert Counter((UUID(str(key)), *rest) for key, *rest in rows) == Counter(self.answers)
        rows = query(
            "SELECT user_id, image_id FROM annotations_submission "
            "JOIN users_user ON users_user.id = user_id WHERE NOT is_superuser"
        )
        assert sorted(rows) == sorted(self.submissions)

    async def _run(self):
        try:
            await asyncio.gather(
                *itertools.starmap(self._work, enumerate(self.installation.people))
            )
        except Exception as error:
            self.failure = error

    def _messages(self, number):
        places = itertools.count(number, len(self.installation.people))
        for image in (self.images[place % len(self.images)] for place in places):
            for tag in TAGS:
                change = {"tag": tag, "value": random.random() < 0.7, "source": "typed"}
                yield {"type": "answer", "id": uuid4().hex, "image": image, "changes": [change]}
            yield {"type": "submit", "id": uuid4().hex, "image": image}

    async def _work(self, number, person):
        user, token = person
        url = f"ws://127.0.0.1:{self.servers[number % len(self.servers)].port}/projects/zoo/socket/"
        options = {"additional_headers": {"Authorization": f"Bearer {token}"}, "proxy": None}
        messages, unanswered = self._messages(number), None
        while unanswered or not self.leaving:
            try:
                async with connect(url, open_timeout=60, ping_interval=None, **options) as socket:
                    while unanswered or not self.leaving:
                        unanswered = unanswered or next(messages)
                        await self._deliver(socket, int(user), unanswered)
                        self.replies[user] += 1
                        unanswered = None
                        await self._rest(socket)
            except (OSError, WebSocketException):
                self.breaks[user] += 1
                await asyncio.sleep(0.3)

    async def _deliver(self, socket, user, message):
        await socket.send(json.dumps(message))
        while (reply := json.loads(await socket.recv())).get("id") != message["id"]:
            pass
        assert reply["type"] == "reply", reply
        if message["type"] == "submit":
            self.submissions.add((user, message["image"]))
        for change in message.get("changes", []):
            key = UUID(message["id"])
            self.answers.append((key, user, message["image"], change["tag"], change["value"]))

    async def _rest(self, socket):
        """Keep reading meanwhile, so that a break is noticed at once."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self.pause):
                while not self.leaving:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(socket.recv(), 2)
