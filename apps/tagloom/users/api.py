from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import path
from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.schema import documented
from tagloom.core.validation import KnownFieldsOnly, require, validated
from tagloom.users import services
from tagloom.users.apiview import Api
from tagloom.users.models import ApiToken, User


class Account(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = read_only_fields = ("username", "is_active", "is_superuser")


class NewAccount(KnownFieldsOnly):
    username = serializers.CharField()
    token = serializers.CharField(read_only=True)


class Token(KnownFieldsOnly, serializers.ModelSerializer[ApiToken]):
    token = serializers.CharField(source="secret", read_only=True, help_text="Given only once.")

    class Meta:
        model = ApiToken
        fields = ("id", "name", "scope", "project", "expires_at", "created_at", "token")

    def validate_expires_at(self, moment: datetime | None) -> datetime | None:
        require(not moment or moment > timezone.now(), "That time has passed.")
        return moment


class Me(Api):
    @documented("show_me", reply=Account)
    def get(self, request: Request) -> Response:
        return Response(Account(self.user).data)


class Accounts(Api):
    gives_a_secret = True

    def admit(self, writing: bool) -> None:
        if not self.user.is_superuser or self.user.is_narrowed:
            raise PermissionDenied("Only administrators manage accounts.")

    @documented("list_users", reply=Account(many=True))
    def get(self, request: Request) -> Response:
        return self.page(User.objects.all(), Account)

    @documented("create_user", NewAccount, NewAccount, status=201)
    def post(self, request: Request) -> Response:
        with transaction.atomic():
            user = services.create_user(validated(NewAccount, request.data)["username"])
            token = services.create_token(user, "Made with the account")
        return Response({"username": user.username, "token": token.secret}, status=201)


class TokenApi(Api):
    def admit(self, writing: bool) -> None:
        if self.user.is_narrowed or (self.user.token and self.user.token.expires_at):
            raise PermissionDenied("A token with limits cannot manage tokens.")


class Tokens(TokenApi):
    gives_a_secret = True

    @documented("list_tokens", reply=Token(many=True))
    def get(self, request: Request) -> Response:
        return self.page(self.user.tokens.all(), Token)

    @documented("create_token", Token, Token, status=201)
    def post(self, request: Request) -> Response:
        token = services.create_token(self.user, **validated(Token, request.data))
        return Response(Token(token).data, status=201)


class OneToken(TokenApi):
    @documented("revoke_token")
    def delete(self, request: Request, token_id: int) -> Response:
        services.revoke_token(self.user, token_id)
        return Response(status=204)


urlpatterns = [
    path("me/", Me.as_view()),
    path("users/", Accounts.as_view()),
    path("tokens/", Tokens.as_view()),
    path("tokens/<int:token_id>/", OneToken.as_view()),
]
