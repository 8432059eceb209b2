"""Register webhooks, queue what they are to hear, and deliver it."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Min
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from tagloom.core.caches import RevisionCache
from tagloom.core.outbound import OutboundError, post
from tagloom.core.validation import require
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.jobs.services import enqueue
from tagloom.projects.models import LogEntry, Project, Revision
from tagloom.users.models import User
from tagloom.webhooks.models import Delivery, Event, Webhook

MAX_WEBHOOKS = 10
TIMEOUT_S = 15
# Before each further attempt: about three days in all.
PAUSES = [
    timedelta(seconds=5),
    *(timedelta(minutes=m) for m in (1, 5, 30, 120, 300, 600, 1440, 1440)),
]
SENT_AT_ONCE = 200

_webhooks = RevisionCache[list[Webhook]](size=256)


@transaction.atomic
def add_webhook(project: Project, by: User | None, url: str, events: Sequence[str]) -> Webhook:
    Revision.lock(project.pk).advance("rules")
    require(project.webhooks.count() < MAX_WEBHOOKS, f"A project has {MAX_WEBHOOKS} at most.")
    webhook = Webhook(project=project, url=url, events=sorted(set(events)))
    webhook.full_clean()
    webhook.save()
    LogEntry.add(project.pk, by, "Added a webhook")  # its address may hold a secret
    return webhook


@transaction.atomic
def remove_webhook(webhook: Webhook, by: User | None) -> None:
    Revision.lock(webhook.project_id).advance("rules")
    LogEntry.add(webhook.project_id, by, "Removed a webhook")
    webhook.delete()


def publish(revision: Revision, event: Event, details: Callable[[], dict[str, Any]]) -> None:
    """`details` is called only if anyone listens."""
    project_id = revision.pk
    webhooks = _webhooks.get(
        project_id, revision.rules, lambda _: list(Webhook.objects.filter(project=project_id))
    )
    if listening := [webhook for webhook in webhooks if event in webhook.events]:
        data = {"project": revision.project.slug} | details()
        body = orjson.dumps({"type": event, "timestamp": timezone.now(), "data": data}).decode()
        with transaction.atomic():
            Delivery.objects.bulk_create(
                Delivery(webhook=w, event=event, body=body) for w in listening
            )
            enqueue(deliver, project_id)


@job("Deliver webhooks", Lane.OUTBOUND, routine=True)
def deliver(project: Project, progress: Progress) -> None:
    for webhook in project.webhooks.all():
        due = webhook.deliveries.filter(due_at__lte=timezone.now())
        for delivery in due.order_by("due_at", "pk")[:SENT_AT_ONCE]:
            if not _attempt(webhook, delivery):
                # A server that is down would make every other one wait for its timeouts.
                with transaction.atomic():
                    due.update(due_at=timezone.now() + PAUSES[0])
                break
    waiting = Delivery.objects.filter(webhook__project=project).aggregate(first=Min("due_at"))
    if waiting["first"]:
        enqueue(deliver, project.pk, max(waiting["first"] - timezone.now(), timedelta()))


def _attempt(webhook: Webhook, delivery: Delivery) -> bool:
    now, message_id = timezone.now(), f"msg_{delivery.message_id.hex}"
    headers = {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(message_id, now, delivery.body),
    }
    try:
        status, _ = post(webhook.url, delivery.body.encode(), headers, TIMEOUT_S)
        delivered, outcome = 200 <= status < 300, f"It answered {status}."
    except OutboundError as error:
        delivered, outcome = False, str(error)
    tried = len(delivery.attempts)
    with transaction.atomic():
        Delivery.objects.filter(pk=delivery.pk).update(
            delivered=delivered,
            due_at=None if delivered or tried >= len(PAUSES) else now + PAUSES[tried],
            attempts=[*delivery.attempts, {"at": now.isoformat(), "outcome": outcome}],
        )
    return delivered
