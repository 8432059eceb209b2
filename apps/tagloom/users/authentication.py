from typing import cast

from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from tagloom.core.sql import prepared
from tagloom.users.models import ApiToken, User, digest_of


@prepared
def _tokens(digest: str) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(digest=digest).select_related("user")


def user_of_token(secret: str) -> User | None:
    for token in _tokens(digest_of(secret)):
        if token.user.is_active and not token.has_expired:
            token.user.token = token
            return token.user
    return None


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken | None]:
        if user := user_of_token(key):
            return user, user.token
        raise AuthenticationFailed("This token is unknown, has expired or has been revoked.")


def signed_in(request: HttpRequest | Request) -> User:
    """The user of a view that strangers cannot reach."""
    return cast(User, request.user)
