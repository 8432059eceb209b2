from django.db import models
from django.utils import timezone

from tagloom.annotations.models import Purpose
from tagloom.galleries.models import Gallery, Image
from tagloom.projects.models import Project, Tag
from tagloom.users.models import User


class Lease(models.Model):
    """Keeps one of an image's places for one person."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="leases", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=10, choices=Purpose)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["project", "expires_at"])]
        constraints = [models.UniqueConstraint(fields=["image", "user"], name="one_lease_each")]

    def __str__(self) -> str:
        return f"lease of image {self.image_id}"


class Claim(models.Model):
    """Keeps the place of one tag on one image for a person's sweep."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "tag"], name="one_claim_a_pair")]

    def __str__(self) -> str:
        return f"claim of tag {self.tag_id} on image {self.image_id}"


class Skip(models.Model):
    """This image is not to be handed to this person again."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="skips", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "user"], name="one_skip_each")]

    def __str__(self) -> str:
        return f"skip of image {self.image_id}"


class Run(models.Model):
    """The stretch of a gallery that a person is working through. Others start elsewhere."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="+", db_index=False)
    start = models.PositiveIntegerField()
    rank = models.FloatField()  # of their last image, where work is not in gallery order
    rules = models.BigIntegerField()  # `Revision.rules` when it started
    started_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_run_each")]
        indexes = [models.Index(fields=["gallery", "start"])]

    def __str__(self) -> str:
        return f"run {self.pk}"
