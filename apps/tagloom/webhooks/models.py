import base64
import secrets
from uuid import uuid4

from django.core.validators import URLValidator
from django.db import models
from django.utils import timezone

from tagloom.core.outbound import without_password
from tagloom.projects.models import Project


class Event(models.TextChoices):
    SUBMISSION = "submission.created", "Someone submits an image"
    FINISHED = "images.finished", "Images are finished"
    TRAINED = "model.trained", "A model is trained"
    JOB = "job.ended", "A job ends"


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.URLField("address", max_length=500, validators=[URLValidator(["http", "https"])])
    events = models.JSONField()
    secret = models.CharField(max_length=60, default=new_secret, editable=False)

    def __str__(self) -> str:
        return without_password(self.url)


class Delivery(models.Model):
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField(default=uuid4)  # the same in every attempt
    event = models.CharField(max_length=30, choices=Event)
    body = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)  # null when over
    delivered = models.BooleanField(default=False)
    attempts = models.JSONField(default=list)  # the time and the outcome of each

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"delivery {self.pk}"
