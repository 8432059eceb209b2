import json
from uuid import uuid4

from django.conf import settings
from django.test import Client
from websockets.sync.client import connect


def session_key(user):
    # The server's hashers are the real ones, but the session does not depend on them.
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value


class Socket:
    """The workspace's socket, as one signed-in person or as a stranger."""

    def __init__(self, server, user, project, origin=None, token=None):
        cookie = f"{settings.SESSION_COOKIE_NAME}={session_key(user)}" if user else "none=none"
        self.connection = connect(
            f"ws://127.0.0.1:{server.port}/projects/{project.slug}/socket/",
            origin=origin or server.url,
            additional_headers={"Authorization": f"Bearer {token}"}
            if token
            else {"Cookie": cookie},
            proxy=None,
        ).__enter__()

    def receive(self, *kinds, seconds=20):
        while (message := json.loads(self.connection.recv(seconds)))["type"] not in kinds:
            pass
        return message

    def send(self, kind, **fields):
        self.connection.send(json.dumps({"type": kind, "id": uuid4().hex} | fields))
        return self.receive("reply", "error")

    def answer(self, image, tag, value=True, source="typed", **fields):
        changes = [{"tag": tag, "value": value, "source": source}]
        return self.send("answer", image=image, changes=changes, **fields)
