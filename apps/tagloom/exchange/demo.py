"""A project to try Tagloom on, from the openly licensed photographs that scikit-image ships."""

import tomllib
from functools import partial
from importlib.resources import files

from django.conf import settings

from tagloom.exchange.formats.vocabulary import starter_vocabulary
from tagloom.exchange.importing import Inputs, Options, Report, run_import
from tagloom.exchange.labels import Labels
from tagloom.galleries.sources import Source
from tagloom.jobs.kinds import Unwatched
from tagloom.projects.models import Project
from tagloom.projects.services import create_project

SLUG = "demo"


def create_demo() -> None:
    """Make the demo, or finish making it. Another project of that name is left alone."""
    demo = tomllib.loads((settings.FIXTURES / "demo.toml").read_text(encoding="utf-8"))
    project = Project.with_deleted.filter(slug=SLUG).first()
    if project and (project.name != demo["name"] or project.tags.exists()):
        return
    project = project or create_project(Project(slug=SLUG, name=demo["name"]))
    folder = files("skimage") / "data"
    photos = [
        Source(photo["path"], partial((folder / photo["file"]).open, "rb"))
        for photo in demo["photos"]
    ]
    labels = Labels(names=starter_vocabulary())  # they come last, and show that it is whole
    run_import(project, Inputs(photos), labels, Options(keywords=False), Unwatched(), Report())
