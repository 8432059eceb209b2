from uuid import uuid4

from django.db import models
from django.utils import timezone

from tagloom.galleries.models import Image
from tagloom.jobs.models import Job
from tagloom.projects.models import Project, Tag
from tagloom.users.models import User


class Action(models.TextChoices):
    ADD_TAG = "add_tag", "Add a tag"
    REMOVE_TAG = "remove_tag", "Remove a tag"
    REOPEN = "reopen", "Reopen"
    MAKE_GOLD = "make_gold", "Use as gold"
    UNMAKE_GOLD = "unmake_gold", "Stop using as gold"
    DELETE = "delete", "Delete"
    RESTORE = "restore", "Restore"
    MERGE = "merge", "Merge"
    RETIRE = "retire", "Retire"


class Change(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20, choices=Action)
    tag = models.ForeignKey(Tag, models.CASCADE, null=True, related_name="+")
    into = models.ForeignKey(Tag, models.CASCADE, null=True, related_name="+")
    key = models.UUIDField(default=uuid4)  # marks the decisions that it makes
    filter = models.JSONField(null=True)  # until its images have been listed
    images = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        words = {Action.ADD_TAG.value: "Add", Action.REMOVE_TAG.value: "Remove"}
        tag = f" “{self.tag}”" if self.tag else ""
        into = f" into “{self.into}”" if self.into else ""
        return f"{words.get(self.action, self.get_action_display())}{tag}{into}"


class ChangedImage(models.Model):
    change = models.ForeignKey(Change, models.CASCADE, related_name="listed", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="changes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change", "image"], name="changed_once")]

    def __str__(self) -> str:
        return f"image {self.image_id} of change {self.change_id}"
