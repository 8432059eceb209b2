"""One person's open workspace: turn each message into a service call and a reply."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import Http404

from tagloom.annotations.drafts import Change
from tagloom.annotations.models import Submission
from tagloom.annotations.submissions import Work
from tagloom.core.validation import validated
from tagloom.dispatch import services
from tagloom.galleries.access import fetch_image
from tagloom.galleries.models import Image
from tagloom.projects import policy
from tagloom.projects.models import Role
from tagloom.projects.vocabulary import vocabulary_at, with_tags
from tagloom.users.models import User
from tagloom.workspace import messages, screens
from tagloom.workspace.screens import Json


class Desk:
    """Access is checked again for every message, so a removed member is stopped at once."""

    def __init__(self, user: User, slug: str) -> None:
        self.user = user
        self.slug = slug
        self.project_id = policy.fetch_project(user, slug)[0].pk
        self.image: Image | None = None  # the one on the screen

    def handle(self, message: Any) -> Json:
        handlers: dict[str, tuple[type[messages.Envelope], Callable[[Json], Json]]] = {
            "next": (messages.Envelope, self._next),
            "back": (messages.Back, self._back),
            "open": (messages.AboutImage, self._open),
            "answer": (messages.Answer, self._answer),
            "submit": (messages.Submit, self._submit),
            "skip": (messages.AboutImage, self._skip),
            "active": (messages.AboutImage, self._active),
        }
        match message:
            case {"type": str(kind)} if kind in handlers:
                shape, handler = handlers[kind]
                return handler(validated(shape, message))
        raise ValidationError(
            f"A message is an object whose type is one of: {', '.join(handlers)}."
        )

    def vocabulary(self) -> Json:
        project, _ = policy.fetch_project(self.user, self.slug)
        return {"type": "vocabulary", "tags": vocabulary_at(project.revision).names}

    def refresh(self) -> Json:
        return {"type": "refresh"} | self._show(self.image and self.image.pk)

    def _fetch(self, image_id: int) -> tuple[Image, Role]:
        image, role = fetch_image(self.user, image_id)
        if image.project_id != self.project_id:
            raise Http404("That image belongs to another project.")
        return image, role

    def _show(self, image_id: int | None) -> Json:
        if image_id is None:
            self.image = None
            return {"screen": None}
        self.image, role = self._fetch(image_id)
        return {"screen": screens.screen(self.user, role, self.image)}

    def _next(self, body: Json) -> Json:
        project, _ = policy.fetch_project(self.user, self.slug)
        return self._show(services.lease_next(project.pk, self.user))

    def _back(self, body: Json) -> Json:
        """The image that this person submitted before the given one, or else their last."""
        own = Submission.objects.filter(user=self.user, image__project=self.project_id)
        if body["image"] and (shown := own.filter(image=body["image"]).first()):
            own = own.filter(pk__lt=shown.pk)
        earlier = own.last()
        if earlier is None:
            raise ValidationError("There is no earlier image of yours.")
        return self._show(earlier.image_id)

    def _open(self, body: Json) -> Json:
        return self._show(body["image"])

    def _answer(self, body: Json) -> Json:
        image, role = self._fetch(body["image"])
        vocabulary = vocabulary_at(image.project.revision)
        with transaction.atomic():
            if body["create"] and any(name not in vocabulary for name in body["changes"]):
                if not policy.may_create_tags(image.project, role):
                    raise PermissionDenied("The manager has closed this project's vocabulary.")
                vocabulary = with_tags(image.project.revision, body["changes"], self.user)
            changes = [
                Change(vocabulary.id_of(name), value, body["source"])
                for name, value in body["changes"].items()
            ]
            answers = services.answer(image, self.user, changes, body["id"])
        return {"suggestions": screens.suggestions(image, answers, settled=True)}

    def _submit(self, body: Json) -> Json:
        image, _ = self._fetch(body["image"])
        vocabulary = vocabulary_at(image.project.revision)
        # A tag may have been renamed since it was shown, and that must not cost the submission.
        shown = {
            vocabulary.id_of(n): source for n, source in body["shown"].items() if n in vocabulary
        }
        work = Work(image.pk, shown=shown, active_ms=body["active_ms"])
        [submission] = services.submit(self.project_id, self.user, [work])
        return {"surplus": submission.surplus}

    def _skip(self, body: Json) -> Json:
        services.skip(self._fetch(body["image"])[0], self.user)
        return {}

    def _active(self, body: Json) -> Json:
        services.renew_leases(self._fetch(body["image"])[0].project_id, self.user)
        return {}
