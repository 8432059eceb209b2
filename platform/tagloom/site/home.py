"""Where an installation keeps its data, and where the package keeps its own files."""

import os
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path


def data_folder() -> Path:
    home = Path(os.environ.get("TAGLOOM_HOME") or user_data_path("tagloom")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def bundled_folder(name: str) -> Path:
    """A folder that a wheel carries inside the package, and a checkout at its top."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent.parent / name


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            try:
                path.hardlink_to(draft.name)
            except FileExistsError:
                return path.read_text()
    return path.read_text()
