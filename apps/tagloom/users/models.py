import hashlib
import secrets
from typing import Any, Self

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    """An account. `is_superuser` makes it an administrator; every other right is a membership."""

    token: "ApiToken | None" = None  # the one that this request came with, which may narrow rights

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_ignores_case",
                violation_error_message="A user with that username already exists.",
            )
        ]

    @property
    def is_narrowed(self) -> bool:
        return bool(self.token and (self.token.scope != Scope.ALL or self.token.project))


class Secret(models.Model):
    """A random string that is shown once. Only its digest is stored."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    secret = ""  # on the instance that has just been issued

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> Self:
        row = cls(**fields)
        row.renew()
        return row

    def renew(self) -> None:
        self.secret = secrets.token_hex(24)
        self.digest = digest_of(self.secret)
        self.save()

    @classmethod
    def matching(cls, secret: str) -> models.QuerySet[Self]:
        return cls._default_manager.filter(digest=digest_of(secret))


def digest_of(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class Scope(models.TextChoices):
    ALL = "all", _("Whatever I may do")
    READ = "read", _("Only read")
    ANNOTATE = "annotate", _("Only tag images")


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.ALL)
    project = models.SlugField(blank=True, db_index=False, help_text="Empty for all of yours.")
    expires_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class SetupLink(Secret):
    """Lets its holder create the first administrator."""

    def __str__(self) -> str:
        return "setup link"


class Receipt(models.Model):
    """The reply to a call that came with an Idempotency-Key, for when the call is repeated."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)
    call = models.CharField(max_length=64)  # a digest, so that another call cannot reuse the key
    status = models.PositiveSmallIntegerField(null=True)  # until the call has ended
    reply = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_call_a_key")]

    def __str__(self) -> str:
        return f"receipt {self.pk}"


class Attempts(models.Model):
    """How often something that is rate-limited has been tried lately."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    forgotten_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "attempts"

    def __str__(self) -> str:
        return f"{self.count} attempts"
