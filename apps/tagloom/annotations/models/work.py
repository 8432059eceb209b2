"""What people hand in."""

from typing import Self

from django.db import models
from django.utils import timezone

from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Tag
from tagloom.users.models import User

MAX_COMMENT_LENGTH = 1000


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
    SWEPT = "swept"
    RANGE = "range"  # applied to a range of frames
    API = "api"
    IMPORTED = "imported"


class Purpose(models.TextChoices):
    """Only WORK can count in the results."""

    WORK = "work"
    PRACTICE = "practice"  # gold with feedback
    GOLD = "gold"
    AUDIT = "audit"
    BARRED = "barred"  # it came while the person was not to work, as in a closed project


class Submission(models.Model):
    """Says "I have finished this image". An imported one has a user if its file named any."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="submissions", db_index=False)
    user = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="submissions", db_index=False
    )
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.WORK)
    imported = models.BooleanField(default=False)
    # It came after the image's places were taken: kept and credited, but not in the results.
    surplus = models.BooleanField(default=False)
    # When its image was reopened. It then takes no place, and counts until someone submits anew.
    superseded = models.DateTimeField(null=True)
    shown = models.JSONField(default=dict)  # tag id: source
    odds = models.JSONField(default=dict)  # shown tag id: the model's log odds, where votes decide
    active_ms = models.PositiveIntegerField(default=0)
    newest_tag_id = models.BigIntegerField()  # later tags could not have been answered
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            # With the last two, people's work is added up from the index alone.
            models.Index(
                fields=["project", "user", "purpose", "id", "surplus", "active_ms"],
                name="work_by_person",
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["image", "user"], name="one_submission_each")
        ]

    def __str__(self) -> str:
        return f"submission {self.pk}"


class Credit(models.Model):
    """The sum of a person's submissions that have been purged, or done again after a reopening."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    submitted = models.PositiveIntegerField(default=0)
    surplus = models.PositiveIntegerField(default=0)
    active_ms = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_credit_each")]

    def __str__(self) -> str:
        return f"credit of user {self.user_id}"


class Sweep(models.Model):
    """Answers on several images that count without finishing them. Imported if it has no user."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    message_id = models.UUIDField(null=True)
    active_ms = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user", "message_id"], name="swept_once")
        ]

    def __str__(self) -> str:
        return f"sweep {self.pk}"


class Answers(models.QuerySet["Answer"]):
    def handed_in(self) -> Self:
        return self.filter(models.Q(submission__isnull=False) | models.Q(sweep__isnull=False))


class Answer(models.Model):
    """One change of one person's mind about an image and a tag. Rows are only ever added.

    A person's newest row for each tag is their current answer, so the history is the draft too.
    The rows that were current when they last submitted point to that submission, and a swept
    row points to its sweep until they hand in another answer.
    """

    image = models.ForeignKey(Image, models.CASCADE, related_name="answers", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.RESTRICT, related_name="answers")
    value = models.BooleanField(null=True)  # yes, no, or taken back
    source = models.CharField(max_length=10, choices=Source)
    # Chosen by the sender, so that a message that is sent twice is stored once.
    message_id = models.UUIDField(null=True)
    submission = models.ForeignKey(Submission, models.RESTRICT, null=True, related_name="answers")
    sweep = models.ForeignKey(Sweep, models.RESTRICT, null=True, related_name="answers")
    created_at = models.DateTimeField(default=timezone.now)

    objects = Answers.as_manager()

    class Meta:
        indexes = [models.Index(fields=["image", "user"])]

    def __str__(self) -> str:
        return f"answer {self.pk}"


class Flag(models.Model):
    image = models.ForeignKey(Image, models.CASCADE, related_name="flags", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    comment = models.TextField(max_length=MAX_COMMENT_LENGTH)
    message_id = models.UUIDField()
    created_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True, db_index=True)
    reply = models.TextField(max_length=MAX_COMMENT_LENGTH, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["image", "user", "message_id"], name="flagged_once")
        ]

    def __str__(self) -> str:
        return self.comment
