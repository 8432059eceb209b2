"""Clear away what has served its purpose. A worker does this every hour."""

from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import OrmQ, Task

from tagloom.core.chunks import batched
from tagloom.core.storage import delete_folder, project_folder, walk
from tagloom.exchange.exports import delete_export
from tagloom.exchange.models import Export, Import
from tagloom.jobs.models import Worker
from tagloom.projects.models import Project
from tagloom.users.models import Attempts, Receipt
from tagloom.webhooks.models import Delivery

DAY = timedelta(days=1)


def clean() -> None:
    now = timezone.now()
    _delete(Session.objects.filter(expire_date__lt=now))
    _delete(Attempts.objects.filter(forgotten_at__lt=now))
    _delete(Receipt.objects.filter(created_at__lt=now - DAY))
    _delete(Worker.objects.filter(seen_at__lt=now - DAY))
    _delete(OrmQ.objects.exclude(key__in=Worker.objects.values("name")))
    _delete(Task.objects.all())  # django-q2 keeps every failure for good; they are in the log
    _delete(Delivery.objects.filter(created_at__lt=now - 30 * DAY))
    for export in Export.objects.filter(name="", created_at__lt=now - 7 * DAY):
        delete_export(export, None)
    for batch in Import.objects.filter(created_at__lt=now - 7 * DAY):
        delete_folder(batch.folder)
        _delete(Import.objects.filter(pk=batch.pk))
    # What a worker has left behind when it was cut off.
    for project in Project.with_deleted.all():
        folder = project_folder(project.pk)
        used = set(project.models.values_list("file_name", flat=True))
        for name in (*walk(f"{folder}/models"), *walk(f"{folder}/sent")):
            if name not in used and default_storage.get_modified_time(name) < now - DAY:
                default_storage.delete(name)


def _delete(rows: QuerySet[Any]) -> None:
    for keys in batched(list(rows.values_list("pk", flat=True))):
        with transaction.atomic():
            rows.filter(pk__in=keys).delete()
