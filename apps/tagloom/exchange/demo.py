"""A project to try Tagloom on, from the openly licensed photographs that scikit-image ships."""

import tomllib
from functools import partial
from importlib.resources import files

from django.conf import settings

from tagloom.exchange.importing import Report, finish_import
from tagloom.exchange.label_files import starter_vocabulary
from tagloom.galleries.services import add_images
from tagloom.galleries.sources import Source
from tagloom.projects.models import Project
from tagloom.projects.services import create_project

SLUG = "demo"


def create_demo() -> None:
    """Make the demo, or finish making it. Another project of that name is left alone."""
    demo = tomllib.loads((settings.FIXTURES / "demo.toml").read_text(encoding="utf-8"))
    project = Project.objects.filter(slug=SLUG).first()
    if project and (project.name != demo["name"] or project.tags.exists()):
        return
    project = project or create_project(Project(slug=SLUG, name=demo["name"]))
    folder = files("skimage") / "data"
    sources = [
        Source(photo["path"], partial((folder / photo["file"]).open, "rb"))
        for photo in demo["photos"]
    ]
    report = Report()
    add_images(project, sources, report)
    finish_import(project, starter_vocabulary(), [], report)
