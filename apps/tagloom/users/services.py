import re
import secrets
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from tagloom.core.validation import require
from tagloom.users.models import ApiToken, SetupLink, User


@transaction.atomic
def create_user(username: str, password: str | None = None, *, admin: bool = False) -> User:
    """Create an account. Without a password it can only be used through a token."""
    user = User(username=User.normalize_username(username), is_superuser=admin)
    if password is not None:
        validate_password(password, user)
    user.set_password(password)
    user.full_clean()
    user.save()
    return user


def stand_in(name: str, **fields: str) -> User:
    """An account that nobody can use, to carry work whose author has none here."""
    stem = username = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(name))[:130]
    while User.objects.filter(username__iexact=username).exists():
        username = f"{stem}-{secrets.token_hex(2)}"
    return User.objects.create(
        username=username, password=make_password(None), is_active=False, **fields
    )


@transaction.atomic
def create_token(user: User, name: str, **limits: Any) -> ApiToken:
    return ApiToken.issue(user=user, name=name, **limits)


@transaction.atomic
def revoke_token(user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


def require_active(user: User) -> None:
    require(
        user.is_active,
        f"{user} is deactivated, and could not sign in. Activate the account in the admin first.",
    )


def reset_path(user: User) -> str:
    """Where the person can set a new password, once, within three days."""
    require_active(user)
    name = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[name, default_token_generator.make_token(user)])


@transaction.atomic
def open_setup() -> str | None:
    """A fresh secret for the setup link, or None once there is an administrator."""
    SetupLink.objects.all().delete()
    return None if has_administrator() else SetupLink.issue().secret


def is_setup_open(secret: str) -> bool:
    return SetupLink.matching(secret).exists() and not has_administrator()


@transaction.atomic
def complete_setup(secret: str, username: str, password: str) -> User:
    deleted, _ = SetupLink.matching(secret).delete()
    if not deleted or has_administrator():
        raise PermissionDenied("This link has been used.")
    return create_user(username, password, admin=True)


def has_administrator() -> bool:
    return User.objects.filter(is_superuser=True).exists()
