"""Find the image model: in a folder that an administrator has named, or on the model hub."""

import hashlib
import io
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from tqdm import tqdm

from tagloom.jobs.kinds import JobError, Progress
from tagloom.projects.models import Project
from tagloom.suggestions.features import Extractor

REPOSITORY = "google/siglip-base-patch16-224"
COMMIT = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
FILES = ("config.json", "spiece.model", "model.safetensors")


def check_folder(folder: str) -> None:
    if not all(Path(folder, name).is_file() for name in FILES):
        raise ValidationError(
            f"“{folder}” is not a folder on the server with these files of {REPOSITORY}: "
            f"{', '.join(FILES)}."
        )


def siglip_for(project: Project, progress: Progress) -> Extractor:
    progress.report("Loading the image model")
    if folder := project.encoder_folder or settings.ENCODER_FOLDER:
        try:
            check_folder(folder)
        except ValidationError as error:
            raise JobError(error.message) from error
    else:
        folder = str(download(progress))
        progress.report("Loading the image model")
    return _load(Path(folder), Path(folder, "model.safetensors").stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load(folder: Path, modified: int) -> Extractor:
    # ONNX Runtime is large, and only workers need it.
    from tagloom.engine.siglip.encoder import Siglip, installed_providers

    # It would fall back to the processor, and there without the eight bits that make it fast.
    if missing := [
        name for name in settings.ENCODER_PROVIDERS if name not in installed_providers()
    ]:
        raise JobError(
            f"TAGLOOM_ONNX_PROVIDERS names {', '.join(missing)}, but this ONNX Runtime has only "
            f"{', '.join(installed_providers())}."
        )
    # Features are filed under the weights that made them, wherever those came from.
    with (folder / "model.safetensors").open("rb") as weights:
        digest = hashlib.file_digest(weights, "sha256").hexdigest()
    model = Siglip(folder, settings.ENCODER_PROVIDERS)
    return Extractor(
        f"siglip-{digest[:32]}",
        "Encoding images",
        model.dimensions,
        model.encode_picture,
        model.encode_text,
    )


def download(progress: Progress) -> Path:
    """The model's folder in the hub's cache. What is already there needs no network."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # its retries would bury the cause
    from huggingface_hub import hf_hub_download

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            progress.report("Downloading the image model", self.n / (self.total or float("inf")))

    try:
        paths = [
            hf_hub_download(REPOSITORY, name, revision=COMMIT, tqdm_class=Reporter)
            for name in FILES
        ]
    except Exception as error:  # the hub's client passes on its transport's exceptions
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise JobError(
            f"The image model {REPOSITORY} could not be downloaded: {cause.rstrip('.')}. "
            "Retry, or go to the Models page: choose the classic features, or as an "
            "administrator name a folder with a copy of the model (also TAGLOOM_ENCODER_FOLDER)."
        ) from error
    return Path(paths[0]).parent
