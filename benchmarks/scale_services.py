"""The parts of scale_writes.py that need the image model, or a server to call."""

import io
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import TYPE_CHECKING

import synthetic
from PIL import Image

if TYPE_CHECKING:
    from scale_writes import Caller

IMAGES_A_TAG, IMAGES_A_CALL = 50, 20


def seeing(call: "Caller") -> None:
    """The seeded vectors are filed as SigLIP's own."""
    from tagloom.jobs.kinds import Unwatched
    from tagloom.projects.tags import add_tags
    from tagloom.suggestions import predictions, search, training
    from tagloom.suggestions.extractors import extractor_for
    from tagloom.suggestions.models import Feature

    project, unwatched = synthetic.project(), Unwatched()
    Feature.objects.update(extractor=extractor_for(project, unwatched).key)
    training.embed_tags.work(project, unwatched)
    Image.radial_gradient("L").resize((4000, 3000)).save(photo := io.BytesIO(), "JPEG")
    for _ in range(2):
        call.time("Search by a phrase, job", search.search.work, project, unwatched, "boats")
        job = predictions.start_tagging_picture(project, photo.getvalue(), 15)
        tagging = project, unwatched, job.arguments["name"], 15
        call.time("Tag a 12 MP picture, job", predictions.tag_picture.work, *tagging)
    count = project.revision.submissions // IMAGES_A_TAG
    add_tags(project, [f"new {number}" for number in range(count)], None)
    title = f"Read a new tag for every {IMAGES_A_TAG} images, job"
    call.time(title, training.embed_tags.work, project, unwatched)


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(204)
        self.end_headers()


def calling(call: "Caller") -> None:
    from django.test import override_settings

    from tagloom.jobs.kinds import Unwatched
    from tagloom.webhooks.models import Delivery
    from tagloom.webhooks.services import add_webhook, deliver

    def deliver_all() -> None:
        while Delivery.objects.exclude(due_at=None).exists():
            deliver.work(project, Unwatched())

    project, server = synthetic.project(), HTTPServer(("127.0.0.1", 0), Receiver)
    Thread(target=server.serve_forever, daemon=True).start()
    hook = add_webhook(project, None, f"http://127.0.0.1:{server.server_port}/", ["model.trained"])
    Delivery.objects.bulk_create(
        Delivery(webhook=hook, event="model.trained", body="{}")
        for _ in range(project.revision.submissions // IMAGES_A_CALL)
    )
    with override_settings(ALLOW_PRIVATE_ADDRESSES=True):
        call.time(f"Call a webhook for every {IMAGES_A_CALL} images, job", deliver_all)
    server.shutdown()


PARTS = {part.__name__: part for part in (seeing, calling)}
