from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from tagloom.galleries.models import Image, Picture
from tagloom.projects.models import Project, Tag
from tagloom.users.models import User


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
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["project", "method"])]

    def __str__(self) -> str:
        return self.file_name


class TextFeature(models.Model):
    """A text's vector in an extractor's space of pictures."""

    extractor = models.CharField(max_length=40)
    text = models.TextField()
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["extractor", "text"], name="embedded_once")]

    def __str__(self) -> str:
        return self.text


class LwtpSettings(models.Model):
    """Which of LWTP's steps a project runs. Without a row it runs all but the supplement."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    preprocessing = models.BooleanField("preprocess the label matrix", default=True)
    metric_learning = models.BooleanField("learn the distance between images", default=True)
    tag_distance = models.BooleanField("add a distance learned from the tags", default=True)
    local_weights = models.BooleanField("weigh tags by their regions", default=True)
    neighbours = models.PositiveSmallIntegerField(
        "neighbours (K)", default=200, validators=[MinValueValidator(1), MaxValueValidator(1000)]
    )
    cosegmented = models.PositiveSmallIntegerField(
        "images to co-segment with", default=3, validators=[MaxValueValidator(3)]
    )
    reference_project = models.ForeignKey(
        Project, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    reference_url = models.URLField(blank=True)
    reference_token = models.CharField(
        "token for that server",
        max_length=200,
        blank=True,
        validators=[RegexValidator(r"\A[!-~]*\Z", "That does not look like a token.")],
    )
    # The reference project is read with this person's rights, for as long as they last.
    chosen_by = models.ForeignKey(
        User, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    def __str__(self) -> str:
        return f"LWTP settings of project {self.pk}"

    @classmethod
    def of(cls, project: Project) -> "LwtpSettings":
        return cls.objects.filter(project=project).first() or cls(project=project)


class Prediction(models.Model):
    """A guess by a model outside Tagloom."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="predictions")
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+")
    probability = models.FloatField()
    model = models.CharField(max_length=100)

    def __str__(self) -> str:
        return f"prediction {self.pk}"


class ModelScore(models.Model):
    """How good the fused model was after one training."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_scores")
    images = models.PositiveIntegerField()  # that it was trained on
    recall = models.FloatField()  # the share of held-out tags among its first five suggestions
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.recall:.0%}"
