from typing import cast

from django.http import HttpRequest
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from tagloom.users.models import ApiToken, User


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        for token in ApiToken.matching(key).select_related("user"):
            if token.user.is_active:
                return token.user, token
        raise AuthenticationFailed("This token is unknown or has been revoked.")


def signed_in(request: HttpRequest | Request) -> User:
    """The user of a view that strangers cannot reach."""
    return cast(User, request.user)
