"""Small projects, made through the same services as real ones."""

import csv
import io
import itertools
from functools import partial

import numpy as np
from PIL import Image as Pillow
from rest_framework.test import APIClient

from tagloom.core.validation import validated
from tagloom.exchange.exporting import ExportOptions, write_export
from tagloom.exchange.importing import Inputs, Options, Report, read_named, run_import
from tagloom.exchange.labels import LabelRow, Labels
from tagloom.galleries.models import Image
from tagloom.galleries.sources import Source
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.members import set_role
from tagloom.projects.models import Project, Role
from tagloom.projects.services import create_project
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


def sources(files):
    as_bytes = {path: c.encode() if isinstance(c, str) else c for path, c in files.items()}
    return [Source(path, partial(io.BytesIO, content)) for path, content in as_bytes.items()]


def import_files(project, files, tags=(), labels=None, **options):
    report = Report()
    rows = [LabelRow("Line 2", path, list(names)) for path, names in (labels or {}).items()]
    given = Labels(rows, list(tags))
    run_import(project, Inputs(sources(files)), given, Options(**options), Unwatched(), report)
    return report


def import_labels(project, files, **options):
    """`files` is one CSV's content, or contents by name."""
    inputs = Inputs(labels=sources(files if isinstance(files, dict) else {"labels.csv": files}))
    report, options = Report(), Options(**options)
    run_import(project, inputs, read_named(inputs, options), options, Unwatched(), report)
    return report


def exported(project, **options):
    content, project = io.BytesIO(), Project.objects.get(pk=project.pk)
    write_export(project, validated(ExportOptions, options), content, Unwatched())
    return content.getvalue()


def tags_by_file(project):
    rows = csv.DictReader(io.StringIO(exported(project).decode()))
    return {row["file"]: row["tags"] for row in rows}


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


def crowd(project, count):
    return [Api(make_member(project, f"person{number}")) for number in range(count)]


def image_id(project, number):
    return Image.with_deleted.get(project=project, path=f"g/{number}.jpg").pk


class Api:
    """The REST API, as one person with a token."""

    def __init__(self, user, **limits):
        self.user, self.token = user, create_token(user, "test", **limits)
        self.client = APIClient(headers={"Authorization": f"Bearer {self.token.secret}"})

    def call(self, method, path, body=None, **options):
        return getattr(self.client, method)(f"/api/v1/{path}", body, **options)

    def refusal(self, path, method="post", /, **body):
        response = self.call(method, path, body)
        assert 400 <= response.status_code < 500, response.content
        return response.json()["detail"]

    def patch(self, path, **body):
        return self._ok("patch", path, body)

    def change(self, action, **body):
        return self.post("projects/zoo/changes/", action=action, **body)

    def undo(self, change):
        return self.post(f"projects/zoo/changes/{change['id']}/undo/")

    def paths(self, **chosen):
        return [row["path"] for row in self.get("projects/zoo/images/", **chosen)["results"]]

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

    def submit(self, image, *positive, **more):
        return self.post(f"images/{image}/submit/", positive=positive, **more)

    def tags(self, image):
        return self.get(f"images/{image}/")["tags"]

    def suggest(self, image, method, positive=(), negative=(), n=15):
        body = {"positive": positive, "negative": negative, "n": n, "method": method}
        return self.post(f"images/{image}/suggest/", **body)["suggestions"]
