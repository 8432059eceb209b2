"""Small projects, made through the same services as real ones."""

import io
import itertools
from functools import partial

import numpy as np
from PIL import Image as Pillow
from rest_framework.test import APIClient

from tagloom.exchange.importing import Report, finish_import
from tagloom.exchange.label_files import LabelRow
from tagloom.galleries.services import add_images
from tagloom.galleries.sources import Source
from tagloom.projects.models import Project, Role
from tagloom.projects.services import create_project, set_role
from tagloom.users.services import create_token, create_user

PASSWORD = "correct horse battery"
COLOURS = {"red": (220, 30, 30), "green": (30, 200, 40), "blue": (30, 40, 220)}

_seeds = itertools.count()


def photo(colour="red", size=(48, 32), kind="JPEG", **options):
    """The bytes of a picture like no other."""
    noise = np.random.default_rng(next(_seeds)).integers(-25, 25, (size[1], size[0], 3))
    content = io.BytesIO()
    Pillow.fromarray((COLOURS[colour] + noise).astype(np.uint8)).save(content, kind, **options)
    return content.getvalue()


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def import_files(project, files, tags=(), labels=None):
    report = Report()
    add_images(project, [Source(path, partial(io.BytesIO, files[path])) for path in files], report)
    rows = [LabelRow(2, path, list(names), []) for path, names in (labels or {}).items()]
    finish_import(project, tags, rows, report)
    return report


def make_project(slug="zoo", images=8, tags=("cat", "dog", "sun", "sunset"), labels=None, **fields):
    """`images` is a number of pictures named g/0.jpg and so on, or a dict of files."""
    project = create_project(Project(slug=slug, name=slug.title(), **fields))
    if isinstance(images, int):
        images = {f"g/{number}.jpg": photo() for number in range(images)}
    import_files(project, images, tags, labels)
    return project


def make_member(project, name, role=Role.ANNOTATOR):
    user = create_user(name)
    set_role(project, user, role)
    return user


def image_id(project, number):
    return project.images.get(path=f"g/{number}.jpg").pk


class Api:
    """The REST API, as one person with a token."""

    def __init__(self, user):
        self.user = user
        self.client = APIClient(headers={"Authorization": f"Bearer {create_token(user, 'test')}"})

    def call(self, method, path, body=None):
        return getattr(self.client, method)(f"/api/v1/{path}", body)

    def _ok(self, method, path, body):
        response = self.call(method, path, body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def get(self, path, **query):
        return self._ok("get", path, query)

    def post(self, path, **body):
        return self._ok("post", path, body)

    def next(self, project):
        lease = self.post(f"projects/{project.slug}/next/")
        return lease and lease["image"]["id"]

    def submit(self, image, *positive, negative=()):
        return self.post(f"images/{image}/submit/", positive=positive, negative=negative)

    def tags(self, image):
        return self.get(f"images/{image}/")["tags"]

    def suggest(self, image, method, positive=(), negative=(), n=15):
        body = {"positive": positive, "negative": negative, "n": n, "method": method}
        return self.post(f"images/{image}/suggest/", **body)["suggestions"]
