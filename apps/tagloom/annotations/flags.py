"""Remarks on an image, from whoever is tagging it to the project's managers."""

from uuid import UUID

from django.utils import timezone

from tagloom.annotations.models import Flag
from tagloom.galleries.models import Image
from tagloom.projects.models import Project
from tagloom.users.models import User


def raise_flag(image: Image, user: User, comment: str, message_id: UUID) -> None:
    Flag.objects.get_or_create({"comment": comment}, image=image, user=user, message_id=message_id)


def resolve_flag(project: Project, flag_id: int) -> None:
    Flag.objects.filter(pk=flag_id, image__project=project).update(resolved_at=timezone.now())
