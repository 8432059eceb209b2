"""Projects that a benchmark makes for itself, from a folder of images with a `labels.csv`."""

import csv
from collections.abc import Collection, Mapping
from functools import partial
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

if TYPE_CHECKING:
    from tagloom.projects.models import Project

Tags = Mapping[str, Collection[str]]  # by file


def read_tags(folder: Path, split: str | None = None) -> dict[str, list[str]]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if split in (None, row["split"])]
    return {row["file"]: row["tags"].split("|") for row in rows if row["tags"]}


def make_project(
    folder: Path, files: Collection[str], labels: Tags, names: Collection[str], **settings: Any
) -> "Project":
    """Import the files, finish those with labels, and compute the features that are missing."""
    from tagloom.exchange.importing import Inputs, Options, Report, run_import
    from tagloom.exchange.labels import LabelRow, Labels
    from tagloom.galleries.sources import Source
    from tagloom.jobs.kinds import Unwatched
    from tagloom.projects.models import Project
    from tagloom.projects.services import create_project
    from tagloom.suggestions.training import describe

    slug = f"trial-{uuid4().hex[:8]}"
    project = create_project(Project(slug=slug, name=slug, **settings))
    inputs = Inputs([Source(file, partial(FileIO, folder / file)) for file in sorted(files)])
    rows = [LabelRow(file, file, list(tags)) for file, tags in labels.items()]
    options = Options(keywords=False)
    run_import(project, inputs, Labels(rows, sorted(names)), options, Unwatched(), Report())
    describe(project, project.images.all(), Unwatched())
    return project
