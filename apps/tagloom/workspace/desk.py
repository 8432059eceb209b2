"""One person's open workspace, whichever way its messages travel.

docs/architecture.md describes the protocol.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import orjson
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers

from tagloom.core.errors import explain
from tagloom.core.sql import prepared
from tagloom.dispatch.admission import Detour
from tagloom.galleries.access import fetch_image
from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.users.models import User
from tagloom.workspace import screens
from tagloom.workspace.screens import Json

Handler = Callable[["Desk", Json], Json]


class Message(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.UUIDField()


class AboutImage(Message):
    image = serializers.IntegerField()


HANDLERS: dict[str, tuple[Message, Handler]] = {}


def handles(kind: str, shape: type[Message] = Message) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS[kind] = shape(), handler  # built once, since checking leaves no state in it
        return handler

    return register


def parse(data: str | bytes) -> Any:
    """The message, or the fault that a desk is to name."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        return error


def told(detour: Detour) -> Json:
    """Why there is no work, and where in the project the page is to go instead, if anywhere."""
    goto = detour.page and ("" if detour.page == "workspace" else f"{detour.page}/")
    return {"notice": str(detour), "goto": goto}


class Desk:
    """Access is checked again for every message, so a removed member is stopped at once.

    Its methods raise Http404 only when the whole project is out of the person's reach.
    """

    def __init__(self, user: User, slug: str) -> None:
        self.user = user
        self.slug = slug
        self.project_id = self.project().pk
        self.image: Image | None = None  # the one on the screen

    def reply(self, message: Any) -> Json:
        try:
            reply = {"type": "reply"} | self._handle(message)
        except (ValidationError, serializers.ValidationError) as error:
            reply = {"type": "error", "detail": explain(error)}
        except (PermissionDenied, Http404) as error:
            self.project()
            reply = {"type": "error", "detail": str(error)}
        message_id = message.get("id") if isinstance(message, dict) else None
        return reply | {"id": message_id if isinstance(message_id, str) else None}

    def _handle(self, message: Any) -> Json:
        match message:
            case orjson.JSONDecodeError():
                raise ValidationError(f"The message is not valid JSON: {message}.")
            case {"type": str(kind)} if kind in HANDLERS:
                shape, handler = HANDLERS[kind]
                return handler(self, shape.run_validation(message))
        raise ValidationError(
            f"A message is an object whose type is one of: {', '.join(HANDLERS)}."
        )

    def vocabulary(self) -> Json:
        return {"type": "vocabulary"} | screens.vocabulary(self.project().revision)

    def refresh(self) -> Json:
        try:
            return {"type": "refresh"} | self.show(self.image.pk if self.image else None)
        except Http404:  # the image has been deleted, if not the whole project
            self.project()
            return {"type": "refresh", "screen": None}

    def access(self, needed: Role = Role.ANNOTATOR) -> tuple[Project, Role]:
        return policy.fetch_project(self.user, self.slug, needed)

    def project(self) -> Project:
        return self.access()[0]

    def fetch(self, image_id: int, needed: Role = Role.ANNOTATOR) -> tuple[Image, Role]:
        image, role = fetch_image(self.user, image_id, needed)
        if image.project_id != self.project_id:
            raise Http404("That image belongs to another project.")
        return image, role

    def show(self, image_id: int | None, *, on_screen: bool = True) -> Json:
        image, role = self.fetch(image_id) if image_id is not None else (None, Role.ANNOTATOR)
        if on_screen:
            self.image = image
        return {"screen": image and screens.screen(self.user, role, image)}


@prepared
def _images(project_id: int, image_ids: Collection[int]) -> QuerySet[Image]:
    return Image.objects.filter(project=project_id, pk__in=image_ids)


def fetch_for_all(wanted: Sequence[tuple[Desk, int]]) -> tuple[Project, list[Image]]:
    """`Desk.fetch` for desks of one project, in three queries however many they are."""
    (first, first_id), *others = wanted
    image = first.fetch(first_id)[0]
    images = {each.pk: each for each in _images(image.project_id, [pk for _, pk in others])}
    if not all(pk in images for _, pk in others) or not all(
        policy.roles_in(image.project, [desk.user for desk, _ in others])
    ):
        raise Http404("One of the images is out of reach.")
    for each in images.values():
        each.project = image.project
    return image.project, [image, *(images[pk] for _, pk in others)]
