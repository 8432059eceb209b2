"""What every REST call shares: its caller, read-only tokens, and safe retries."""

import hashlib
from contextlib import suppress
from typing import Any, cast

import orjson
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import DatabaseError, InterfaceError, transaction
from django.db.models import QuerySet
from rest_framework.exceptions import APIException
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from tagloom.users.authentication import signed_in
from tagloom.users.models import Receipt, Scope, User, digest_of


class Conflict(APIException):
    status_code = 409


class _Repeated(Exception):  # noqa: N818
    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


def _fingerprint(upload: "UploadedFile[Any]") -> list[object]:
    digest = hashlib.file_digest(cast(Any, upload.file), "sha256").hexdigest()
    upload.seek(0)
    return [upload.name, digest]


class Api(GenericAPIView[Any]):
    user: User
    receipt: Receipt | None = None
    gives_a_secret = False  # which must not be stored for a retry

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user = signed_in(request)
        writing = request.method not in SAFE_METHODS
        if writing and self.user.token and self.user.token.scope == Scope.READ:
            raise PermissionDenied("This token may only read.")
        self.admit(writing)
        if writing and (key := request.headers.get("Idempotency-Key")):
            self.receipt = self._open_receipt(request, key)

    def admit(self, writing: bool) -> None:
        """Raise unless the caller may make this call."""

    def page(self, rows: QuerySet[Any], shape: type[BaseSerializer[Any]]) -> Response:
        return self.get_paginated_response(shape(self.paginate_queryset(rows), many=True).data)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, _Repeated):
            return Response(exc.receipt.reply, exc.receipt.status)
        if self.receipt:  # a call that fails has changed nothing, and may be made again
            with suppress(DatabaseError, InterfaceError):  # which must not hide the first error
                self.receipt.delete()
            self.receipt = None
        return super().handle_exception(exc)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if self.receipt:
            status, reply = response.status_code, orjson.dumps(response.data, default=str)
            if self.gives_a_secret:
                status, reply = 409, b'{"detail": "This is done. Its secret was shown once."}'
            self.receipt.status, self.receipt.reply = status, orjson.loads(reply)
            with transaction.atomic():
                self.receipt.save()
        return super().finalize_response(request, response, *args, **kwargs)

    def _open_receipt(self, request: Request, key: str) -> Receipt:
        call = hashlib.sha256(f"{request.method} {request.get_full_path()}".encode())
        call.update(orjson.dumps(request.data, default=_fingerprint, option=orjson.OPT_SORT_KEYS))
        with transaction.atomic():
            receipt, is_new = Receipt.objects.get_or_create(
                {"call": call.hexdigest()}, user=self.user, key=digest_of(key)
            )
        if is_new:
            return receipt
        if receipt.call != call.hexdigest():
            raise Conflict("This Idempotency-Key has been used for another call.")
        if receipt.status is None:
            raise Conflict("The first call with this Idempotency-Key is running, or was cut off.")
        raise _Repeated(receipt)
