from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied
from django.db import transaction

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


def create_token(user: User, name: str) -> str:
    return ApiToken.issue(user=user, name=name)


def revoke_token(user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


@transaction.atomic
def open_setup() -> str | None:
    """A fresh secret for the setup link, or None once there is an administrator."""
    SetupLink.objects.all().delete()
    return None if _has_administrator() else SetupLink.issue()


def is_setup_open(secret: str) -> bool:
    return SetupLink.matching(secret).exists() and not _has_administrator()


@transaction.atomic
def complete_setup(secret: str, username: str, password: str) -> User:
    deleted, _ = SetupLink.matching(secret).delete()
    if not deleted or _has_administrator():
        raise PermissionDenied("This link has been used.")
    return create_user(username, password, admin=True)


def _has_administrator() -> bool:
    return User.objects.filter(is_superuser=True).exists()
