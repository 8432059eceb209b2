import os
from pathlib import Path
from tempfile import mkstemp

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """Files that appear whole or not at all, and are on the disk before a row names them."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        path = Path(self.path(name))
        try:
            descriptor, draft = mkstemp(dir=path.parent, prefix=".part-")
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor, draft = mkstemp(dir=path.parent, prefix=".part-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        except BaseException:
            Path(draft).unlink(missing_ok=True)
            raise
        return name
