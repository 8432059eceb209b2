from django.db import models
from django.utils import timezone

from tagloom.projects.models.project import Project
from tagloom.users.models import User

MAX_TAG_LENGTH = 100


class TagGroup(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tag_groups")
    name = models.CharField(max_length=MAX_TAG_LENGTH)
    exclusive = models.BooleanField("an image has at most one of them", default=True)
    required = models.BooleanField("an image has at least one of them", default=False)

    def __str__(self) -> str:
        return self.name


class Tag(models.Model):
    """A tag is never deleted. Merging or retiring it leaves its answers as they were given."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=MAX_TAG_LENGTH)
    key = models.TextField(editable=False)  # what names are matched by
    description = models.CharField(max_length=300, blank=True)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    group = models.ForeignKey(TagGroup, models.SET_NULL, null=True, blank=True, related_name="tags")
    proposed = models.BooleanField(default=False)  # by an annotator, and not yet approved
    retired = models.BooleanField(default=False)
    merged_into = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_by = models.ForeignKey(
        User, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_tag_a_name")]

    def __str__(self) -> str:
        return self.name


class Alias(models.Model):
    """Another name for a tag. It finds the tag wherever names are given."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="aliases")
    name = models.CharField(max_length=MAX_TAG_LENGTH)
    key = models.TextField(editable=False)

    class Meta:
        verbose_name_plural = "aliases"
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_alias_a_name")]

    def __str__(self) -> str:
        return self.name
