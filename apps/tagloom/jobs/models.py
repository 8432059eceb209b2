from django.db import models
from django.utils import timezone

from tagloom.jobs.kinds import KINDS
from tagloom.projects.models import Project

MAX_STEP_LENGTH = 200


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(models.Model):
    """A piece of background work. Every kind of job is safe to run again from its start."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=50)
    arguments = models.JSONField(default=dict)
    result = models.JSONField(null=True)
    lane = models.CharField(max_length=50)  # a project runs one job at a time in each
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    step = models.CharField(max_length=MAX_STEP_LENGTH, blank=True)
    progress = models.FloatField(default=0)  # of the step, from 0 to 1
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state"]), models.Index(fields=["project", "kind"])]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "lane"],
                condition=models.Q(state=State.RUNNING),
                name="one_job_a_lane",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def title(self) -> str:
        return KINDS[self.kind].title


class Worker(models.Model):
    """A worker's sign of life."""

    name = models.CharField(max_length=200, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
