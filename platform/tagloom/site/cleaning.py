"""Clear away what has served its purpose. A worker does this every hour."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.utils import timezone
from django_q.models import OrmQ, Task

from tagloom.core.chunks import delete_in_chunks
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
    delete_in_chunks(Session.objects.filter(expire_date__lt=now))
    delete_in_chunks(Attempts.objects.filter(forgotten_at__lt=now))
    delete_in_chunks(Receipt.objects.filter(created_at__lt=now - DAY))
    delete_in_chunks(Worker.objects.filter(seen_at__lt=now - DAY))
    delete_in_chunks(OrmQ.objects.exclude(key__in=Worker.objects.values("name")))
    # django-q2 keeps every failure for good. They are in the log.
    delete_in_chunks(Task.objects.all())
    delete_in_chunks(Delivery.objects.filter(created_at__lt=now - 30 * DAY))
    for export in Export.objects.filter(name="", created_at__lt=now - 7 * DAY):
        delete_export(export, None)
    for batch in Import.objects.filter(created_at__lt=now - 7 * DAY):
        delete_folder(batch.folder)
        delete_in_chunks(Import.objects.filter(pk=batch.pk))
    # What a worker has left behind when it was cut off.
    for project in Project.with_deleted.all():
        folder = project_folder(project.pk)
        used = set(project.models.values_list("file_name", flat=True))
        for name in (*walk(f"{folder}/models"), *walk(f"{folder}/sent")):
            if name not in used and default_storage.get_modified_time(name) < now - DAY:
                default_storage.delete(name)
