"""Exports that are kept as files: for a download, or frozen as a named version."""

import hashlib
from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse, Http404

from tagloom.core.validation import require
from tagloom.exchange.exporting import ARCHIVE, check_export, suffix_of, write_export
from tagloom.exchange.models import Export
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.jobs.runner import start
from tagloom.projects.models import LogEntry, Project, Revision
from tagloom.users.models import User

QUICK = 5000  # images


def start_export(
    project: Project, by: User | None, options: Mapping[str, Any], name: str = ""
) -> Export:
    heavy = options["images"] or options["split"] or options["machine_above"] is not None
    light = options["format"] not in (ARCHIVE, "xlsx", "wide") and not (heavy or options["answers"])
    quick = light and not project.images.all()[QUICK:].exists()
    export = new_export(project, by, options, name)
    with transaction.atomic():
        export.job = start(make_export, project.pk, quick=quick, export_id=export.pk)
        export.save(update_fields=["job"])
    export.refresh_from_db()
    return export


@transaction.atomic
def new_export(project: Project, by: User | None, options: Mapping[str, Any], name: str) -> Export:
    check_export(project, options)
    Revision.lock(project.pk)
    require(
        not (name and project.exports.filter(name=name)), f"There is a version “{name}” already."
    )
    download_name = "-".join(filter(None, [project.slug, name])) + suffix_of(options)
    export = Export(
        project=project, user=by, name=name, options=dict(options), download_name=download_name
    )
    export.full_clean(exclude=["user", "job", "size"])
    export.save()
    version = f" as the version “{name}”" if name else ""
    LogEntry.add(project.pk, by, f"Exported {options['format']}{version}")
    return export


@job("Export", Lane.ERRAND)
def make_export(project: Project, progress: Progress, export_id: int) -> None:
    export = project.exports.filter(pk=export_id, sha256="").first()
    if export is None:  # deleted meanwhile, or whole already
        return
    with TemporaryFile() as file:
        write_export(project, export.options, file, progress)
        size = file.tell()
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        default_storage.save(export.file_name, File(file))
    with transaction.atomic():
        project.exports.filter(pk=export_id).update(size=size, sha256=digest)


def download(export: Export) -> FileResponse:
    if not export.sha256:
        raise Http404("This export is not ready.")
    response = FileResponse(
        default_storage.open(export.file_name),
        as_attachment=True,
        filename=export.download_name,
        content_type="application/octet-stream",
    )
    response.block_size = 2**18
    return response


def delete_export(export: Export, by: User | None) -> None:
    name = export.file_name
    with transaction.atomic():
        if export.name:
            LogEntry.add(export.project_id, by, f"Deleted the version “{export.name}”")
        export.delete()
    default_storage.delete(name)
