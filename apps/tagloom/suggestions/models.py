from django.db import models

from tagloom.galleries.models import Picture
from tagloom.projects.models import Project


class Feature(models.Model):
    """What an extractor made of a picture. Projects that have the same picture share it."""

    extractor = models.CharField(max_length=40)
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="features")
    vector = models.BinaryField()  # little-endian float16

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["extractor", "picture"], name="computed_once")
        ]

    def __str__(self) -> str:
        return f"{self.extractor} of picture {self.picture_id}"


class TrainedModel(models.Model):
    """A model file in the storage. The newest readable one of each method is in use."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="models", db_index=False)
    method = models.CharField(max_length=20)
    file_name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64)  # SHA-256, so that damage is noticed
    inputs = models.TextField()  # equal whenever training again would give the same model
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "method"])]

    def __str__(self) -> str:
        return self.file_name
