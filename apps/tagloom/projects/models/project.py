from typing import Any, Literal, TypeVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from tagloom.core.signals import send_on_commit
from tagloom.core.sql import increase, prepared
from tagloom.projects.signals import revision_moved

Row = TypeVar("Row", bound=models.Model)
Counter = Literal["vocabulary", "order", "results", "training", "rules", "submissions"]


def between(least: float, most: float) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class SuggestionMethod(models.TextChoices):
    NONE = "none", "None: search only"
    RBM = "rbm", "Tags that occur together (RBM)"
    LOCAL = "local", "Tags of nearby images"
    PAPER = "paper", "RBM and nearby images, half each"
    FUSED = "fused", "Fused: the picture, the answers and nearby images"


class PreannotationMethod(models.TextChoices):
    TAGPROP = "tagprop", "TagProp"
    LWTP = "lwtp", "LWTP"
    FUSED = "fused", "Fused"
    UPLOADED = "uploaded", "Uploaded predictions"


class FeatureSet(models.TextChoices):
    SIGLIP = "siglip", "SigLIP: much better, and reads the tags' names"
    CLASSIC = "classic", "Classic: colour and texture, with no download"


class Status(models.TextChoices):
    OPEN = "open", "Open"
    PAUSED = "paused", "Paused: annotators are asked to come back later"
    CLOSED = "closed", "Closed: annotators are told that the work is over"


class Consensus(models.TextChoices):
    WEIGHTED = "weighted", "Votes weighted by each person's record"
    MAJORITY = "majority", "Majority vote"


class WorkOrder(models.TextChoices):
    GALLERY = "gallery", "Gallery order, which is the fastest to tag"
    RANDOM = "random", "Random"
    INFORMATIVE = "informative", "The images that would teach the model most"


class PauseRule(models.TextChoices):
    NOBODY = "nobody", "Nobody: only show them to me"
    PUBLIC = "public", "Those who came by a public link"
    EVERYONE = "everyone", "Any annotator"


class Alive(models.Manager[Row]):
    """Leaves out what is in the bin."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(deleted_at=None)


class Project(models.Model):
    name = models.CharField(max_length=200)
    slug = models.SlugField(
        unique=True,
        help_text="Names the project in addresses and commands.",
        error_messages={"unique": "A project has this slug already. It may be in the bin."},
    )
    guidelines = models.TextField(
        blank=True,
        max_length=20_000,
        help_text="Annotators read these on their first visit, and when they change.",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    submission_cap = models.PositiveIntegerField(
        "most submissions",
        null=True,
        blank=True,
        help_text="Work stops when people have submitted this many images. Empty for no cap.",
    )
    work_order = models.CharField(
        "order of work", max_length=20, choices=WorkOrder, default=WorkOrder.GALLERY
    )
    open_vocabulary = models.BooleanField("annotators may create tags", default=True)

    overlap = models.PositiveSmallIntegerField(
        "annotators an image", default=1, validators=between(1, 50)
    )
    adaptive = models.BooleanField(
        "stop early when they agree",
        default=False,
        help_text="Two people see each image, and more only while it is in doubt.",
    )
    certainty = models.PositiveSmallIntegerField(
        "certainty, %",
        default=85,
        validators=between(51, 99),
        help_text="A tag is in doubt below this confidence, and an image below this expected F1.",
    )
    consensus = models.CharField(max_length=10, choices=Consensus, default=Consensus.WEIGHTED)
    gold_share = models.PositiveSmallIntegerField(
        "gold images, %",
        default=10,
        validators=between(0, 50),
        help_text="How much of an annotator's work is unannounced gold, once you have marked some.",
    )
    practice_images = models.PositiveSmallIntegerField(
        default=0,
        validators=between(0, 50),
        help_text="Annotators first tag this many gold images, with feedback, to qualify.",
    )
    pass_mark = models.PositiveSmallIntegerField(
        "pass mark, %",
        default=50,
        validators=between(0, 100),
        help_text="The F1 score that qualifies.",
    )
    pause_suspects = models.CharField(
        "pause those who do not look",
        max_length=10,
        choices=PauseRule,
        default=PauseRule.PUBLIC,
        help_text="People who accept everything, refuse everything or answer at random.",
    )

    suggestion_method = models.CharField(
        max_length=20, choices=SuggestionMethod, default=SuggestionMethod.FUSED
    )
    preannotation_method = models.CharField(
        "pre-annotation method",
        max_length=20,
        choices=PreannotationMethod,
        default=PreannotationMethod.FUSED,
    )
    rbm_threshold = models.PositiveSmallIntegerField(
        "RBM threshold",
        default=5,
        validators=between(1, 10_000),
        help_text="A tag enters the RBM once this many images have it.",
    )
    feature_set = models.CharField(max_length=20, choices=FeatureSet, default=FeatureSet.SIGLIP)
    encoder_folder = models.CharField(
        "image model folder",
        max_length=500,
        blank=True,
        help_text="A folder on the server with a copy of the SigLIP model. Leave this empty to "
        "have the model downloaded.",
    )
    # Where its pictures' features are filed. A worker fills these in when it has the extractor.
    extractor = models.CharField(max_length=40, blank=True, editable=False)
    feature_length = models.PositiveIntegerField(default=1, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    deleted_at = models.DateTimeField(null=True, editable=False)

    objects = Alive["Project"]()
    with_deleted = models.Manager["Project"]()

    class Meta:
        ordering = ["name"]
        default_manager_name = "with_deleted"  # a slug stays taken while its project is in the bin

    def __str__(self) -> str:
        return self.name


class Revision(models.Model):
    """Counters that move whenever a part of the project changes.

    Any process can tell from this one row whether its caches and its open workspaces are current.
    The row is also the project's write lock, so the counters follow the order of commits.
    """

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    vocabulary = models.BigIntegerField(default=0)
    order = models.BigIntegerField(default=0)  # which images there are, and where
    results = models.BigIntegerField(default=0)  # moves by one for each changed image
    training = models.BigIntegerField(default=0)
    rules = models.BigIntegerField(default=0)  # settings, and whose votes count for how much
    submissions = models.BigIntegerField(default=0)  # by people

    def __str__(self) -> str:
        return f"revision of project {self.pk}"

    @classmethod
    def read(cls, project_id: int) -> "Revision":
        return _revision(project_id, lock=False)[0]

    @classmethod
    def lock(cls, project_id: int) -> "Revision":
        """Hold off the project's other writers until the transaction ends."""
        return _revision(project_id, lock=True)[0]

    def advance(self, counter: Counter, by: int = 1) -> None:
        setattr(self, counter, getattr(self, counter) + by)
        increase(Revision, self.pk, counter, by)
        send_on_commit(revision_moved, project_id=self.pk)


@prepared
def _revision(project_id: int, *, lock: bool) -> models.QuerySet[Revision]:
    revision = Revision.objects.filter(pk=project_id)
    return revision.select_for_update() if lock else revision
