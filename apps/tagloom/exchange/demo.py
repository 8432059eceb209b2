"""A project to try Tagloom on, from the openly licensed photographs that scikit-image ships."""

import tomllib
from functools import partial
from importlib.resources import files

from django.conf import settings

from tagloom.exchange.importing import Inputs, Options, Report, read_named, run_import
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
    inputs, options = Inputs(photos), Options(starter_tags=True, keywords=False)
    run_import(project, inputs, read_named(inputs, options), options, Unwatched(), Report())
