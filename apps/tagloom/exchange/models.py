from django.db import models
from django.utils import timezone

from tagloom.core.storage import project_folder
from tagloom.jobs.models import Job
from tagloom.projects.models import Project
from tagloom.users.models import User


class Import(models.Model):
    """Files that have been sent from a browser or a program, and what became of them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    options = models.JSONField(default=dict)  # of `importing.Options`
    s3_prefix = models.CharField(max_length=1000, blank=True)
    received = models.JSONField(default=dict)  # a Report of the pictures that were added on arrival
    report = models.JSONField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"import {self.pk}"

    @property
    def folder(self) -> str:
        return f"{project_folder(self.project_id)}/imports/{self.pk}"


class Part(models.TextChoices):
    """What a file was sent as."""

    FILES = "files"
    LABELS = "labels"
    TAGS = "tags"


class Upload(models.Model):
    batch = models.ForeignKey(Import, models.CASCADE, related_name="uploads")
    part = models.CharField(max_length=10, choices=Part)
    path = models.TextField()
    file_name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.path


class Export(models.Model):
    """With a name it is a version, which is kept. The others are cleaned away after a week."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    name = models.SlugField(max_length=100, blank=True, db_index=False)
    options = models.JSONField()  # as `exporting.ExportOptions` has validated them
    download_name = models.CharField(max_length=200)
    size = models.BigIntegerField(null=True)
    sha256 = models.CharField(max_length=64, blank=True)  # once the file is whole
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=~models.Q(name=""), name="one_version_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.download_name

    @property
    def file_name(self) -> str:
        return f"{project_folder(self.project_id)}/exports/{self.pk}"
