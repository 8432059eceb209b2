"""Imports from a browser or a program: the files arrive in batches, and a job does the rest."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from typing import IO, Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from tagloom.core.storage import delete_folder
from tagloom.core.validation import require
from tagloom.exchange.containers import in_order
from tagloom.exchange.importing import Inputs, Options, Report, read_named, run_import
from tagloom.exchange.models import Import, Part, Upload
from tagloom.exchange.s3 import check_s3_prefix, in_s3
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.services import add_images
from tagloom.galleries.sources import Source, check_path, is_stray
from tagloom.jobs.kinds import JobError, Lane, Progress, job
from tagloom.jobs.services import enqueue
from tagloom.projects.models import LogEntry, Project
from tagloom.users.models import User


@transaction.atomic
def open_import(project: Project, by: User, s3_prefix: str = "", **options: Any) -> Import:
    if s3_prefix:
        check_s3_prefix(s3_prefix)
    return project.imports.create(user=by, s3_prefix=s3_prefix, options=asdict(Options(**options)))


def _rewound(file: IO[bytes]) -> "nullcontext[IO[bytes]]":
    file.seek(0)
    return nullcontext(file)  # it is read twice, so it must stay open


def receive(batch: Import, part: Part, files: Sequence[tuple[str, IO[bytes]]]) -> None:
    """Take files with their paths. Pictures are added at once, so that tagging can start."""
    require(batch.job_id is None, "This import has started. Open another.")
    report, pictures, uploads = Report(), [], []
    for path, file in files:
        source = Source(path, partial(_rewound, file))
        try:
            check_path(path)
        except BadPictureError as error:
            report.refuse(path, str(error))
            continue
        if is_stray(path):
            continue
        if part == Part.FILES and source.is_picture and not batch.options["preview"]:
            pictures.append(source)
        else:
            name = default_storage.save(f"{batch.folder}/{uuid4().hex}", File(file))
            uploads.append(Upload(batch=batch, part=part, path=path, file_name=name))
    add_images(batch.project, pictures, report)
    report.galleries = [each.gallery for each in pictures]
    with transaction.atomic():
        Upload.objects.bulk_create(uploads)
        before = Import.objects.select_for_update().get(pk=batch.pk).received
        report.include(Report(**before))
        batch.received = asdict(report)
        batch.save(update_fields=["received"])


@transaction.atomic
def start_import(batch: Import, by: User, *, for_real: bool = False) -> Import:
    """`for_real` makes an import that has been previewed."""
    batch = Import.objects.select_for_update().get(pk=batch.pk)
    previewed = batch.options["preview"] and batch.report is not None
    require(previewed if for_real else batch.job_id is None, "This import is not waiting for that.")
    batch.options["preview"] &= not for_real
    batch.report, batch.job = None, enqueue(import_files, batch.project_id, import_id=batch.pk)
    batch.save()
    if not batch.options["preview"]:
        LogEntry.add(batch.project_id, by, "Imported files")
    return batch


@job("Import files", Lane.ERRAND)
def import_files(project: Project, progress: Progress, import_id: int) -> None:
    batch = project.imports.get(pk=import_id)
    if batch.report is None:
        report = _run(project, batch, progress)
        batch.report = asdict(report) | {"summary": report.summary()}
        with transaction.atomic():
            batch.save(update_fields=["report"])
            if not batch.options["preview"]:
                batch.uploads.all().delete()
    if not batch.options["preview"]:
        delete_folder(batch.folder)
    if errors := batch.report["errors"]:
        raise JobError(f"No labels were imported. {errors[0]}")


def _open_upload(name: str) -> IO[bytes]:
    """An outage of our own storage is no fault of the file, and makes the job try again."""
    try:
        return default_storage.open(name)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise RuntimeError(f"The storage is unavailable: {error}") from error


def _run(project: Project, batch: Import, progress: Progress) -> Report:
    sent: dict[str, dict[str, Source]] = {part: {} for part in Part}
    for upload in batch.uploads.order_by("pk"):  # a batch that was sent twice counts once
        opener = partial(_open_upload, upload.file_name)
        sent[upload.part][upload.path] = Source(upload.path, opener, is_remote=True)
    files, given, tags = (in_order(list(sent[part].values())) for part in Part)
    # A lone text file is a table. Among others, it is a picture's sidecar.
    suffixes = (".xmp", ".txt") if len(given) > 1 else (".xmp",)
    sidecars = [each for each in given if each.suffix in suffixes]
    files += in_s3(batch.s3_prefix) if batch.s3_prefix else []
    tables = [each for each in given if each.suffix not in suffixes]
    inputs = Inputs(files, tables, [sidecars] if sidecars else [], tags)
    options, report = Options(**batch.options), Report(**batch.received)
    run_import(project, inputs, read_named(inputs, options), options, progress, report)
    return report
