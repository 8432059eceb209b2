from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.validation import validated
from tagloom.users import services
from tagloom.users.authentication import signed_in


class NewUser(serializers.Serializer[Any]):
    username = serializers.CharField()


@api_view(["POST"])
def create_user(request: Request) -> Response:
    if not signed_in(request).is_superuser:
        raise PermissionDenied("Only administrators create accounts.")
    username = validated(NewUser, request.data)["username"]
    with transaction.atomic():
        user = services.create_user(username)
        token = services.create_token(user, "Made with the account")
    return Response({"username": user.username, "token": token}, status=201)


urlpatterns = [path("users/", create_user)]
