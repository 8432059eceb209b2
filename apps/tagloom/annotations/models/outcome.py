"""The resulting tags, and what they depend on besides the answers."""

from collections.abc import Iterable
from typing import Self

from django.db import models
from django.utils import timezone

from tagloom.annotations.models.work import MAX_COMMENT_LENGTH
from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Tag
from tagloom.users.models import User


class ResultingTags(models.QuerySet["ResultingTag"]):
    def giving(self, tag_ids: Iterable[int], present: bool = True) -> Self:
        """Django writes `present=True` as the bare column, which SQLite cannot seek in an index."""
        return self.filter(tag__in=tag_ids, present__in=[present])


class ResultingTag(models.Model):
    """What the answers that count say about an image and a tag."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="results", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="results", db_index=False)
    # Null where a yes was outvoted by people who passed the tag over, which is nobody's no.
    present = models.BooleanField(null=True)
    confidence = models.FloatField()  # in that outcome, from 0.5 to 1
    disputed = models.BooleanField()  # people disagree, and it is in doubt

    objects = ResultingTags.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "tag"], name="one_result_a_tag")]
        indexes = [
            models.Index(fields=["tag", "present", "image", "confidence"], name="results_by_tag"),
            models.Index(
                fields=["confidence", "image", "present"],
                condition=models.Q(present=True),
                name="yeses_by_confidence",
            ),
            # In the review's order, or the database would rather walk through every result.
            models.Index(
                fields=["image", "tag"], condition=models.Q(disputed=True), name="disputes"
            ),
        ]

    def __str__(self) -> str:
        return f"result {self.pk}"


class Decision(models.Model):
    """A reviewer's or a manager's word on an image and a tag. The newest beats any vote."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="decisions")
    tag = models.ForeignKey(Tag, models.RESTRICT, related_name="+")
    value = models.BooleanField()
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    comment = models.TextField(max_length=MAX_COMMENT_LENGTH, blank=True)  # for the annotators
    message_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"decision {self.pk}"


class Standing(models.TextChoices):
    ACTIVE = "active"
    PAUSED = "paused"  # is given no more work
    EXCLUDED = "excluded"  # and their votes do not count


class Restriction(models.Model):
    """It outlasts the membership, so that leaving and joining again changes nothing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    standing = models.CharField(max_length=10, choices=Standing)
    reason = models.CharField(max_length=200, blank=True)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_standing_each")
        ]

    def __str__(self) -> str:
        return self.standing


class Weighing(models.Model):
    """What each kind of vote adds to a tag's log odds, as `engine.consensus` last estimated."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    prior = models.JSONField()  # an `engine.consensus.Prior`
    newcomer = models.JSONField()
    voters = models.JSONField()  # by user id
    submissions = models.BigIntegerField()  # `Revision.submissions` at the time

    def __str__(self) -> str:
        return f"weighing of project {self.pk}"
