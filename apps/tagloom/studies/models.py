from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tagloom.projects.models import Project, SuggestionMethod
from tagloom.users.models import User

SWEEP = "sweep"
METHODS = {**dict(SuggestionMethod.choices), SWEEP: "Sweeps: one tag on many images"}

# The ITS paper's six topics, each rated from 1 to 5.
QUESTIONS = {
    "effective": _("This way of tagging was effective."),
    "pleasant": _("It was pleasant."),
    "images": _("It let me tag many images."),
    "tags": _("It let me give each image many tags."),
    "intelligent": _("The system seemed intelligent."),
    "time": _("It saved me time."),
}


class Study(models.Model):
    """While it runs, everyone who tags in the project takes part, once."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    name = models.CharField(max_length=200)
    methods = models.JSONField()
    minutes = models.FloatField("minutes for each method")  # of active time
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name


class Block(models.Model):
    """One person's turn with one method. Their work in it is what they hand in meanwhile."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="blocks", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    position = models.PositiveSmallIntegerField()
    method = models.CharField(max_length=20)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    ratings = models.JSONField(default=dict)
    # Its work, as it stood at the end.
    active_ms = models.BigIntegerField(default=0)
    yeses = models.JSONField(default=list)  # for each tag that got any
    noes = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "user", "position"], name="one_block_a_turn")
        ]

    def __str__(self) -> str:
        return f"block {self.pk}"
