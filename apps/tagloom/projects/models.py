from typing import Literal

from django.core.validators import MinValueValidator
from django.db import models

from tagloom.core.sql import prepared
from tagloom.users.models import Secret, User

MAX_TAG_LENGTH = 100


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


class FeatureSet(models.TextChoices):
    SIGLIP = "siglip", "SigLIP: much better, and reads the tags' names"
    CLASSIC = "classic", "Classic: colour and texture, with no download"


class Project(models.Model):
    name = models.CharField(max_length=200)
    slug = models.SlugField(unique=True, help_text="Names the project in addresses and commands.")
    guidelines = models.TextField(
        blank=True,
        max_length=20_000,
        help_text="Annotators read these on their first visit, and when they change.",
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
    open_vocabulary = models.BooleanField("annotators may create tags", default=True)
    rbm_threshold = models.PositiveSmallIntegerField(
        "RBM threshold",
        default=5,
        validators=[MinValueValidator(1)],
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
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Revision(models.Model):
    """Counters that move whenever a part of the project changes.

    Any process can tell from this one row whether its caches and its open workspaces are current.
    The row is also the project's write lock, so the counters follow the order of commits.
    """

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    vocabulary = models.BigIntegerField(default=0)
    order = models.BigIntegerField(default=0)  # of the images in their galleries
    results = models.BigIntegerField(default=0)  # moves by one for each changed image
    training = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"revision of project {self.pk}"

    @classmethod
    def read(cls, project_id: int) -> "Revision":
        return _revision(project_id, lock=False)[0]

    @classmethod
    def lock(cls, project_id: int) -> "Revision":
        """Hold off the project's other writers until the transaction ends."""
        return _revision(project_id, lock=True)[0]

    def advance(
        self, counter: Literal["vocabulary", "order", "results", "training"], by: int = 1
    ) -> None:
        setattr(self, counter, getattr(self, counter) + by)
        Revision.objects.filter(pk=self.pk).update(**{counter: models.F(counter) + by})


@prepared
def _revision(project_id: int, *, lock: bool) -> models.QuerySet[Revision]:
    revision = Revision.objects.filter(pk=project_id)
    return revision.select_for_update() if lock else revision


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    MANAGER = "manager"

    def includes(self, other: "Role") -> bool:
        """Each role may do whatever the ones before it may."""
        return Role.values.index(self) >= Role.values.index(other)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role, default=Role.ANNOTATOR)

    class Meta:
        verbose_name = "member"
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Invitation(Secret):
    """A link with which any number of people can join, until it expires or is revoked."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"invitation to {self.project} as {self.role}"


class Tag(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=MAX_TAG_LENGTH)
    key = models.TextField(editable=False)  # what names are matched by
    description = models.CharField(max_length=300, blank=True)
    created_by = models.ForeignKey(
        User, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_tag_a_name")]

    def __str__(self) -> str:
        return self.name


class Alias(models.Model):
    """Another name for a tag. It finds the tag wherever names are given."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="aliases")
    name = models.CharField(max_length=MAX_TAG_LENGTH)
    key = models.TextField(editable=False)

    class Meta:
        verbose_name_plural = "aliases"
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_alias_a_name")]

    def __str__(self) -> str:
        return self.name
