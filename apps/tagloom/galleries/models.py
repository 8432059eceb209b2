import random

from django.conf import settings
from django.db import models

from tagloom.projects.models import Project
from tagloom.projects.models.project import Alive
from tagloom.users.models import User

MAX_PATH_LENGTH = 1000


def stored_name(version: str, digest: str) -> str:
    """Where the storage keeps an original, or something that was made from it."""
    return f"{version}/{digest[:2]}/{digest}"


class Picture(models.Model):
    """A file's bytes, stored once however many images have them."""

    digest = models.CharField(max_length=64, unique=True)  # SHA-256
    width = models.PositiveIntegerField()  # upright
    height = models.PositiveIntegerField()
    captured_at = models.DateTimeField(null=True)  # by the camera's clock, read as UTC
    fingerprint = models.BigIntegerField(default=0)  # alike for near-duplicates
    keywords = models.JSONField(null=True)  # from its metadata; each is a path of names

    def __str__(self) -> str:
        return self.digest[:12]

    def file_name(self, version: str) -> str:
        return stored_name(version, self.digest)


class Gallery(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="galleries", db_index=False)
    name = models.CharField(max_length=MAX_PATH_LENGTH, blank=True)  # its folder; empty at the top
    video = models.CharField(max_length=64, blank=True)  # the digest, if its images are frames
    priority = models.SmallIntegerField(default=0, help_text="Higher ones are handed out first.")

    class Meta:
        verbose_name_plural = "galleries"
        indexes = [models.Index(fields=["project", "priority"])]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_gallery_a_name")
        ]

    def __str__(self) -> str:
        return self.name or "(top folder)"


class Assignment(models.Model):
    """A gallery with any of these is handed out to those people alone, and to them first."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="assignments", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gallery", "user"], name="assigned_once")]

    def __str__(self) -> str:
        return f"assignment {self.pk}"

    @classmethod
    def in_force(cls) -> "models.QuerySet[Assignment]":
        """No gallery waits for an account that cannot sign in."""
        return cls.objects.filter(user__is_active=True)


class Duty(models.TextChoices):
    """Why a finished image is handed out again."""

    GOLD = "gold"
    AUDIT = "audit"


def random_rank() -> float:
    return random.random()


OPEN = models.Q(deleted_at=None, finished=False)


class Image(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="images", db_index=False)
    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="images", db_index=False)
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="images")
    path = models.CharField(max_length=MAX_PATH_LENGTH)  # as the file was named
    key = models.TextField(editable=False)  # the path in one Unicode form
    position = models.PositiveIntegerField()
    rank = models.FloatField(default=random_rank)  # its turn, where work is not in gallery order
    duty = models.CharField(max_length=5, choices=Duty, blank=True)
    deleted_at = models.DateTimeField(null=True)

    # For a video's frame: its moment, and the stretch that it stands for.
    time_ms = models.BigIntegerField(null=True)
    start_ms = models.BigIntegerField(null=True)
    end_ms = models.BigIntegerField(null=True)

    # Derived from the submissions by `annotations.results`, and kept here to be indexed.
    finished = models.BooleanField(default=False)
    submitted = models.PositiveSmallIntegerField(default=0)  # how many of its places are taken
    newest_tag_id = models.BigIntegerField(default=0)  # when it was last submitted
    revision = models.BigIntegerField(default=0)  # `Revision.results` at its last change

    objects = Alive["Image"]()
    with_deleted = models.Manager["Image"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_image_a_path")]
        indexes = [
            models.Index(fields=["project", "deleted_at", "id"]),
            models.Index(fields=["gallery", "position"]),
            models.Index(fields=["project", "revision"]),
            models.Index(
                fields=["project", "gallery", "position"], condition=OPEN, name="open_images"
            ),
            models.Index(fields=["project", "rank"], condition=OPEN, name="open_by_rank"),
            models.Index(fields=["project", "duty"]),
            # With the condition's columns, SQLite counts and pages from the index alone.
            models.Index(
                fields=["project", "deleted_at", "id", "finished"],
                condition=OPEN,
                name="open_by_id",
            ),
        ]

    def __str__(self) -> str:
        return self.path

    @property
    def state(self) -> str:
        return "finished" if self.finished else "open"

    # Built by hand because `reverse` would be a large part of the cost of listing images.
    @property
    def display_url(self) -> str:
        return f"{settings.URL_PREFIX}/images/{self.pk}/display.jpg"

    @property
    def thumbnail_url(self) -> str:
        return f"{settings.URL_PREFIX}/images/{self.pk}/thumbnail.jpg"

    @property
    def shot_url(self) -> str | None:
        if self.start_ms is None or self.end_ms is None:
            return None
        # Frames cut at a fixed rate stand for a moment, which is too little to watch.
        margin = max(3000 - (self.end_ms - self.start_ms), 0) // 2
        start, end = max(self.start_ms - margin, 0) / 1000, (self.end_ms + margin) / 1000
        return f"{settings.URL_PREFIX}/galleries/{self.gallery_id}/video.webm#t={start},{end}"
