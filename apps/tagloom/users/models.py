import hashlib
import secrets
from typing import Any, Self

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower


class User(AbstractUser):
    """An account. `is_superuser` makes it an administrator; every other right is a membership."""

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_ignores_case",
                violation_error_message="A user with that username already exists.",
            )
        ]


class Secret(models.Model):
    """A random string that is shown once. Only its digest is stored."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> str:
        secret = secrets.token_hex(24)
        cls._default_manager.create(digest=digest_of(secret), **fields)
        return secret

    @classmethod
    def matching(cls, secret: str) -> models.QuerySet[Self]:
        return cls._default_manager.filter(digest=digest_of(secret))


def digest_of(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name


class SetupLink(Secret):
    """Lets its holder create the first administrator."""

    def __str__(self) -> str:
        return "setup link"
