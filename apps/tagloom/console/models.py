from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from tagloom.projects.models import Project


class Summary(models.Model):
    """The dashboard's figures that take too long to add up for each visit."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.BigIntegerField()  # the sum of the project's counters at the time
    figures = models.JSONField(encoder=DjangoJSONEncoder)
    made_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "summaries"

    def __str__(self) -> str:
        return f"summary of project {self.pk}"
