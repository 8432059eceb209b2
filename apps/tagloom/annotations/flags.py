"""Remarks on an image, from whoever is tagging it to the project's reviewers."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from tagloom.annotations.models import Flag
from tagloom.galleries.models import Image
from tagloom.users.models import User


@transaction.atomic
def raise_flag(image: Image, user: User, comment: str, message_id: UUID) -> None:
    Flag.objects.get_or_create({"comment": comment}, image=image, user=user, message_id=message_id)


def open_flags(project_id: int) -> QuerySet[Flag]:
    return Flag.objects.filter(image__project=project_id, image__deleted_at=None, resolved_at=None)


@transaction.atomic
def resolve_flag(project_id: int, flag_id: int, reply: str = "") -> None:
    open_flags(project_id).filter(pk=flag_id).update(resolved_at=timezone.now(), reply=reply)
