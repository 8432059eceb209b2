from django.db import models
from django.utils import timezone

from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Tag
from tagloom.users.models import User


class Skill(models.Model):
    """What is known of a person's work in a project. A null is not known yet."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    sensitivity = models.FloatField(null=True)
    specificity = models.FloatField(null=True)
    agreement = models.FloatField(null=True)  # Krippendorff's alpha
    practice_score = models.FloatField(null=True)  # F1
    record = models.JSONField(default=dict)  # an `engine.screening.Record` of their recent work
    habit = models.CharField(max_length=30, blank=True)  # if that shows that they do not look

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_skill_each")]

    def __str__(self) -> str:
        return f"skill of user {self.user_id}"


class Agreement(models.Model):
    """Krippendorff's alpha, over the images that several people have submitted."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    images = models.PositiveIntegerField()
    overall = models.FloatField(null=True)
    of_tags = models.JSONField()  # by tag id

    def __str__(self) -> str:
        return f"agreement in project {self.pk}"


class Suspicion(models.Model):
    """A resulting tag, or the lack of one, that the model finds hard to believe."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+")
    present = models.BooleanField()  # what the results say
    probability = models.FloatField()  # the model's, that they are right

    def __str__(self) -> str:
        return f"suspicion {self.pk}"


class Audit(models.Model):
    """A random sample of finished images, to be tagged again with no help."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"audit {self.pk}"


class AuditedImage(models.Model):
    audit = models.ForeignKey(Audit, models.CASCADE, related_name="sample")
    image = models.OneToOneField(Image, models.CASCADE, related_name="audited")

    def __str__(self) -> str:
        return f"audited image {self.image_id}"
