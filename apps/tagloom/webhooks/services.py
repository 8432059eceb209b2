"""Register webhooks, queue what they are to hear, and deliver it."""

import re
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from http import HTTPStatus
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Min
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from standardwebhooks import Webhook as Signer

from tagloom.core.caches import RevisionCache
from tagloom.core.chunks import delete_in_chunks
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


def remove_webhook(webhook: Webhook, by: User | None) -> None:
    delete_in_chunks(webhook.deliveries.all())
    with transaction.atomic():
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
    rest = timedelta()
    for webhook in project.webhooks.all():
        due = webhook.deliveries.filter(due_at__lte=timezone.now()).order_by("due_at", "pk")
        # A server that is down would make every other one wait for its timeouts.
        if not all(_attempt(webhook, delivery) for delivery in due[:SENT_AT_ONCE]):
            rest = PAUSES[0]
    waiting = Delivery.objects.filter(webhook__project=project).aggregate(first=Min("due_at"))
    if waiting["first"]:
        enqueue(deliver, project.pk, max(waiting["first"] - timezone.now(), rest))


def _attempt(webhook: Webhook, delivery: Delivery) -> bool:
    now, message_id = timezone.now(), f"msg_{delivery.message_id.hex}"
    headers = {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(message_id, now, delivery.body),
    }
    try:
        status, told, _ = post(webhook.url, delivery.body.encode(), headers, TIMEOUT_S)
        outcome, asked = f"It answered {status}.", _pause_asked(told.get("Retry-After", ""))
    except OutboundError as error:
        status, outcome, asked = 0, str(error), timedelta()
    delivered, tried = 200 <= status < 300, len(delivery.attempts)
    is_over = delivered or tried >= len(PAUSES)
    with transaction.atomic():
        Delivery.objects.filter(pk=delivery.pk).update(
            delivered=delivered,
            due_at=None if is_over else timezone.now() + max(PAUSES[tried], asked),
            attempts=[*delivery.attempts, {"at": now.isoformat(), "outcome": outcome}],
        )
    if status == HTTPStatus.GONE:
        _switch_off(webhook)
    return delivered


def _pause_asked(retry_after: str) -> timedelta:
    """It is a number of seconds, or a date."""
    if re.fullmatch(r"[0-9]{1,9}", retry_after):
        seconds = float(retry_after)
    else:
        seconds = (parse_http_date_safe(retry_after) or 0) - time.time()
    return min(timedelta(seconds=seconds), PAUSES[-1])


@transaction.atomic
def _switch_off(webhook: Webhook) -> None:
    Revision.lock(webhook.project_id).advance("rules")
    Webhook.objects.filter(pk=webhook.pk).update(events=[])
    webhook.deliveries.exclude(due_at=None).update(due_at=None)
    LogEntry.add(webhook.project_id, None, "Switched off a webhook whose address answered 410 Gone")
