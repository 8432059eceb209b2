from django.db import models

from tagloom.projects.models import Project

MAX_PATH_LENGTH = 1000


class Picture(models.Model):
    """A file's bytes, stored once however many images have them."""

    digest = models.CharField(max_length=64, unique=True)  # SHA-256
    width = models.PositiveIntegerField()  # upright
    height = models.PositiveIntegerField()
    captured_at = models.DateTimeField(null=True)  # by the camera's clock, read as UTC

    def __str__(self) -> str:
        return self.digest[:12]

    def file_name(self, version: str) -> str:
        """Where the storage keeps the original, or one of its renditions."""
        return f"{version}/{self.digest[:2]}/{self.digest}"


class Gallery(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="galleries", db_index=False)
    name = models.CharField(max_length=MAX_PATH_LENGTH, blank=True)  # its folder; empty at the top

    class Meta:
        verbose_name_plural = "galleries"
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_gallery_a_name")
        ]

    def __str__(self) -> str:
        return self.name or "(top folder)"


class Image(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="images")
    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="images", db_index=False)
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="images")
    path = models.CharField(max_length=MAX_PATH_LENGTH)  # as the file was named
    key = models.TextField(editable=False)  # the path in one Unicode form
    position = models.PositiveIntegerField()

    # Derived from the submissions by `annotations.results`, and kept here to be indexed.
    finished = models.BooleanField(default=False)
    newest_tag_id = models.BigIntegerField(default=0)  # when the image was finished
    revision = models.BigIntegerField(default=0)  # `Revision.results` at its last change

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_image_a_path")]
        indexes = [
            models.Index(fields=["gallery", "position"]),
            models.Index(fields=["project", "revision"]),
            models.Index(
                fields=["project", "gallery", "position"],
                condition=models.Q(finished=False),
                name="open_images",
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
        return f"/images/{self.pk}/display.jpg"

    @property
    def thumbnail_url(self) -> str:
        return f"/images/{self.pk}/thumbnail.jpg"
