"""The one exporter."""

import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO, Any

import orjson
from django.core.files.storage import default_storage
from rest_framework import serializers

from tagloom.annotations.filters import ImageFilter, filtered
from tagloom.annotations.models import Submission
from tagloom.core.validation import KnownFieldsOnly, Share, require
from tagloom.dispatch.recount import recount
from tagloom.exchange.applying import apply_labels
from tagloom.exchange.archives import write_archive
from tagloom.exchange.finding import LABEL_SUFFIXES, MANIFEST
from tagloom.exchange.formats import (
    cvat,
    imagefolder,
    label_studio,
    listed,
    open_images,
    sidecars,
    time_ranges,
    vocabulary,
    wide,
)
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import Record
from tagloom.exchange.records import records
from tagloom.exchange.splits import split_images
from tagloom.galleries.models import stored_name
from tagloom.galleries.sources import path_key
from tagloom.jobs.kinds import Progress
from tagloom.jobs.runner import finish_all
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import current_vocabulary


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str  # without the images
    write: Callable[[Iterable[Record], Output], None]
    has_people: bool = False
    has_splits: bool = True
    readable: bool = True  # as labels


ARCHIVE = "archive"
FORMATS = {
    "csv": Format("CSV, with the tags in one cell", ".csv", listed.write_csv, has_people=True),
    "xlsx": Format("Excel workbook", ".xlsx", listed.write_xlsx, has_people=True),
    "wide": Format("CSV, with a column for each tag", ".csv", wide.write, has_people=True),
    "imagefolder": Format("Hugging Face imagefolder", ".zip", imagefolder.write),
    "open-images": Format("Open Images", ".zip", open_images.write),
    "label-studio": Format("Label Studio", ".json", label_studio.write, has_people=True),
    "cvat": Format("CVAT 1.1", ".xml", cvat.write),
    "xmp": Format("XMP sidecars", ".zip", sidecars.write_xmp, has_splits=False),
    "text": Format("Text sidecars", ".zip", sidecars.write_text, has_splits=False),
    "time-ranges": Format("Videos' time ranges", ".csv", time_ranges.write, False, False, False),
    "vocabulary": Format("Only the vocabulary", ".csv", vocabulary.write, False, False, False),
}
FORMAT_CHOICES = {name: each.title for name, each in FORMATS.items()} | {
    ARCHIVE: "The whole project, for another Tagloom"
}
SPLIT_FORM = "Give two or three whole percentages, such as 80/20 or 80/10/10."


class ExportOptions(KnownFieldsOnly):
    format = serializers.ChoiceField(list(FORMAT_CHOICES), default="csv")
    answers = serializers.BooleanField(default=False, help_text="Each person's, not the results.")
    machine_above = Share(default=None, allow_null=True, help_text="Add guesses this probable.")
    images = serializers.BooleanField(default=False)
    filter = ImageFilter(default=dict)
    split = serializers.ListField(
        child=serializers.IntegerField(
            min_value=0, max_value=100, error_messages={"invalid": SPLIT_FORM}
        ),
        min_length=2,
        max_length=3,
        default=None,
        allow_null=True,
        error_messages={"min_length": SPLIT_FORM, "max_length": SPLIT_FORM},
        help_text="Percentages for training, validation and testing. Two leave out validation.",
    )
    keep_together = serializers.ChoiceField(["galleries", "duplicates"], default="galleries")
    seed = serializers.IntegerField(default=0, min_value=0, max_value=2**31)

    def validate_split(self, shares: list[int] | None) -> list[int] | None:
        return [shares[0], 0, shares[1]] if shares and len(shares) == 2 else shares

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require(not attrs["split"] or sum(attrs["split"]) == 100, "The split must add up to 100.")
        name = attrs["format"]
        if chosen := FORMATS.get(name):
            able = ", ".join(each for each in FORMATS if FORMATS[each].has_people)
            require(chosen.has_people or not attrs["answers"], f"Answers need one of: {able}.")
            require(chosen.has_splits or not attrs["split"], f"{name} cannot hold a split.")
        else:
            narrowed = attrs["filter"] or attrs["split"] or attrs["machine_above"] is not None
            require(not narrowed, "An archive is always of the whole project.")
        return attrs


def suffix_of(options: Mapping[str, Any]) -> str:
    chosen = FORMATS.get(options["format"])
    return ".zip" if chosen is None or options["images"] else chosen.suffix


def check_export(project: Project, options: Mapping[str, Any]) -> None:
    """Refuse a slip that would pass for an export with nothing in it, or nothing left out."""
    chosen, vocabulary = options["filter"], current_vocabulary(project.pk)
    for name in (*chosen.get("tag", ()), *chosen.get("any_tag", ()), *chosen.get("not_tag", ())):
        vocabulary.id_in_use(name)
    if name := chosen.get("gallery"):
        known = project.galleries.filter(name=path_key(name).strip("/")).exists()
        require(known, f"“{name:.200}” is not a gallery of this project.")
    if name := chosen.get("annotator"):
        work = Submission.objects.filter(project=project, user__username=name)
        known = project.memberships.filter(user__username=name).exists() or work.exists()
        require(known, f"“{name:.200}” is not a member of this project, and has no work in it.")
    if options["format"] == "time-ranges":
        has_video = project.galleries.exclude(video="").exists()
        require(has_video, "Time ranges are for videos, and this project has none.")


def write_export(
    project: Project, options: Mapping[str, Any], target: IO[bytes], progress: Progress
) -> None:
    """`options` are as ExportOptions has validated them. `target` need not be seekable."""
    finish_all(project.pk, [apply_labels, recount], progress)
    check_export(project, options)
    is_zip = suffix_of(options) == ".zip"
    with zipfile.ZipFile(target, "w") if is_zip else nullcontext(target) as opened:
        out = Output(opened, current_vocabulary(project.pk))
        if options["format"] == ARCHIVE:
            write_archive(project, out, progress)
        else:
            _write_labels(project, options, out, progress)


def _write_labels(
    project: Project, options: Mapping[str, Any], out: Output, progress: Progress
) -> None:
    chosen, images, split_of = (
        FORMATS[options["format"]],
        filtered(project, options["filter"]),
        None,
    )
    if options["split"]:
        progress.report("Splitting")
        by_gallery = options["keep_together"] == "galleries"
        split_of = split_images(images, options["split"], options["seed"], by_gallery=by_gallery)
    out.answers, out.split = options["answers"], split_of is not None
    out.machine = options["machine_above"] is not None
    out.video = project.galleries.exclude(video="").exists()
    found = records(
        project,
        images,
        progress,
        answers=out.answers,
        machine_above=options["machine_above"],
        split_of=split_of,
    )
    if options["images"]:
        found = _with_pictures(found, out, in_splits=options["format"] == "imagefolder")
    chosen.write(found, out)
    for _ in found if options["images"] else ():  # a writer may not have needed them all
        pass
    if isinstance(out.target, zipfile.ZipFile):
        names = [
            n
            for n in out.target.namelist()
            if n.endswith(LABEL_SUFFIXES) and n != "label-config.xml"
        ]
        manifest = {"format": options["format"], "labels": names if chosen.readable else []}
        out.write(MANIFEST, orjson.dumps(manifest))


def _with_pictures(found: Iterable[Record], out: Output, *, in_splits: bool) -> Iterator[Record]:
    for record in found:
        with default_storage.open(stored_name("original", record.image.picture__digest)) as file:
            out.copy(imagefolder.picture_path(record) if in_splits else record.image.path, file)
        yield record
