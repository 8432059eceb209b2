from django.core.validators import URLValidator
from django.db import models
from django.utils import timezone

from tagloom.projects.models.project import Project, between
from tagloom.users.models import Secret, User


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    MANAGER = "manager"

    def includes(self, other: "Role") -> bool:
        """Each role may do whatever the ones before it may."""
        return _RANKS[self] >= _RANKS[other]


_RANKS = {role: rank for rank, role in enumerate(Role)}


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
    """A link with which people can join, until it expires or is revoked.

    A public one asks for consent in place of a name and a password, and always makes annotators.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role, default=Role.ANNOTATOR)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    public = models.BooleanField(default=False)
    consent = models.TextField(
        "consent text",
        max_length=20_000,
        blank=True,
        help_text="What people agree to: what you record, what for, and whom they can ask.",
    )
    most_people = models.PositiveIntegerField(default=100, validators=between(1, 10**6))
    images_each = models.PositiveIntegerField(
        "images for each person", default=50, validators=between(1, 10**6)
    )
    completion_code = models.CharField(
        max_length=100, blank=True, help_text="Shown once a person's images are stored."
    )
    completion_url = models.URLField(
        "completion address",
        max_length=500,
        blank=True,
        validators=[URLValidator(["http", "https"])],
        help_text="Where they go then. People from Prolific are sent back there with the code.",
    )

    def __str__(self) -> str:
        return f"invitation to {self.project} as {self.role}"


class Entrant(Secret):
    """Someone who came by a public link. The secret is their personal link, for coming back."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="entrants", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    invitation = models.ForeignKey(Invitation, models.RESTRICT, related_name="entrants")
    participant_id = models.CharField(max_length=100, blank=True)
    study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    completed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="entered_once"),
            models.UniqueConstraint(
                fields=["project", "participant_id"],
                condition=~models.Q(participant_id=""),
                name="one_account_a_participant",
            ),
        ]

    def __str__(self) -> str:
        return f"entrant {self.pk}"


class LogEntry(models.Model):
    """Something that a manager did. Without a user, it was a command or one of the rules."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="log")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    # Kept out of the text, so that they can be anonymised.
    about = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "log entries"

    def __str__(self) -> str:
        return self.text

    @classmethod
    def add(cls, project_id: int, by: User | None, text: str, about: User | None = None) -> None:
        cls.objects.create(project_id=project_id, user=by, text=text, about=about)
