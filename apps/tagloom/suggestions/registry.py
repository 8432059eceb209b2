"""Publish trained models, and keep each project's current ones in memory."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from tagloom.core.caches import RevisionCache
from tagloom.core.signals import send_on_commit
from tagloom.core.storage import project_folder
from tagloom.engine import files
from tagloom.projects.models import Revision
from tagloom.suggestions.models import TrainedModel

logger = logging.getLogger(__name__)

Model = TypeVar("Model")
Loaded = tuple[TrainedModel, Any] | tuple[None, None]

# With `project_id` and `method`.
model_trained = Signal()

KEEP = 2  # the one before the newest stands in if that is damaged
RETRY_S = 10  # after the storage has failed

_loaded = RevisionCache[Loaded](size=32)
_failures: dict[tuple[int, str], tuple[float, str]] = {}  # when to try again, and the cause


def renew(
    project_id: int, method: str, inputs: Sequence[object], fit: Callable[[], object]
) -> None:
    """Fit and publish, unless the model in use is whole and came from the same inputs."""
    row = _newest_first(project_id, method).first()
    if row is None or row.inputs != str(inputs) or _read(row) is None:
        publish(project_id, method, fit(), str(inputs))


def publish(project_id: int, method: str, model: object, inputs: str = "") -> None:
    content = files.dumps(model)
    name = f"{project_folder(project_id)}/models/{method}-{uuid4().hex}.safetensors"
    default_storage.save(name, ContentFile(content))
    with transaction.atomic():
        Revision.lock(project_id).advance("training")
        TrainedModel.objects.create(
            project_id=project_id,
            method=method,
            file_name=name,
            digest=hashlib.sha256(content).hexdigest(),
            inputs=inputs,
        )
        send_on_commit(model_trained, project_id=project_id, method=method)
    for old in _newest_first(project_id, method)[KEEP:]:
        with transaction.atomic():
            old.delete()
        default_storage.delete(old.file_name)


def current(revision: Revision, method: str, kind: type[Model]) -> Model | None:
    """While the storage is away, the model in memory stands in. With none, that is an OSError."""

    def load(outdated: Loaded | None) -> Loaded:
        for row in _newest_first(revision.pk, method):
            if outdated and outdated[0] == row:
                return outdated
            if content := _read(row):
                return row, files.loads(kind, content)
        return None, None

    key = revision.pk, method
    retry_at, cause = _failures.get(key, (0.0, ""))
    if time.monotonic() >= retry_at:
        try:
            return cast(Model | None, _loaded.get(key, revision.training, load)[1])
        except OSError as error:
            logger.error("A model cannot be read: %s", cause := str(error))
            _failures[key] = time.monotonic() + RETRY_S, cause
    _, model = _loaded.peek(key) or (None, None)
    if model is None:
        raise OSError(f"A model cannot be read: {cause}")
    return cast(Model, model)


def _newest_first(project_id: int, method: str) -> QuerySet[TrainedModel]:
    return TrainedModel.objects.filter(project=project_id, method=method).order_by("-pk")


def _read(row: TrainedModel) -> bytes | None:
    try:
        with default_storage.open(row.file_name) as file:
            content: bytes = file.read()
    except FileNotFoundError:
        content = b""
    if hashlib.sha256(content).hexdigest() != row.digest:
        logger.error("The model file %s is missing or damaged.", row.file_name)
        return None
    return content
