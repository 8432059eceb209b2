from django.db import models
from django.utils import timezone

from tagloom.galleries.models import Image
from tagloom.projects.models import Tag
from tagloom.users.models import User


class Source(models.TextChoices):
    """How a tag came before the person who answered it."""

    PICTURE = "picture"
    RBM = "rbm"
    LOCAL = "local"
    FREQUENCY = "frequency"
    ACCEPTED = "accepted"  # a pre-annotation
    TYPED = "typed"
    COPIED = "copied"
    CHANGED = "changed"  # their own earlier answer
    API = "api"
    IMPORTED = "imported"


class Submission(models.Model):
    """Says "I have finished this image". One without a user was imported."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="submissions", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="submissions")
    # It came after the image's place was taken: kept and credited, but not in the results.
    surplus = models.BooleanField(default=False)
    shown = models.JSONField(default=dict)  # tag id: source
    active_ms = models.PositiveIntegerField(default=0)
    newest_tag_id = models.BigIntegerField()  # later tags could not have been answered
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["image", "user"], name="one_submission_each")
        ]

    def __str__(self) -> str:
        return f"submission {self.pk}"


class Answer(models.Model):
    """One change of one person's mind about an image and a tag. Rows are only ever added.

    A person's newest row for each tag is their current answer, so the history is the draft too.
    The rows that were current when they last submitted point to that submission.
    """

    image = models.ForeignKey(Image, models.CASCADE, related_name="answers", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.RESTRICT, related_name="answers")
    value = models.BooleanField(null=True)  # yes, no, or taken back
    source = models.CharField(max_length=10, choices=Source)
    # Chosen by the sender, so that a message that is sent twice is stored once.
    message_id = models.UUIDField(null=True)
    submission = models.ForeignKey(Submission, models.RESTRICT, null=True, related_name="answers")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["image", "user"])]

    def __str__(self) -> str:
        return f"answer {self.pk}"


class ResultingTag(models.Model):
    """What the submissions that count say about an image and a tag."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="results", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="results", db_index=False)
    present = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "tag"], name="one_result_a_tag")]
        indexes = [models.Index(fields=["tag", "present", "image"])]

    def __str__(self) -> str:
        return f"result {self.pk}"
