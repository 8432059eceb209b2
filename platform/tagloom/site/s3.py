"""django-storages' S3 storage, made to behave like the one on disk."""

import os
import threading
from collections.abc import Callable
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage


def _failing_like_a_disk(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return method(*args, **kwargs)
        except (BotoCoreError, ClientError, RetriesExceededError) as error:
            raise OSError(f"S3: {error}") from error

    return call


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(
            # By default a silent server holds a request's thread for five minutes.
            client_config=Config(
                connect_timeout=3,
                read_timeout=20,
                retries={"mode": "standard"},
                max_pool_connections=32,
            ),
            transfer_config=TransferConfig(use_threads=False),
            max_memory_size=2**24,
            **options,
        )
        os.register_at_fork(after_in_child=self._forget_connections)

    def _forget_connections(self) -> None:
        """Processes that share a connection get each other's replies."""
        self._bucket, self._connections = None, threading.local()

    @_failing_like_a_disk
    def _open(self, name: str, mode: str = "rb") -> Any:
        return super()._open(name, mode).open()  # or it is fetched, and fails, at the first read

    @_failing_like_a_disk
    def part(self, name: str, start: int, length: int) -> bytes:
        stored = self.bucket.Object(self._normalize_name(name))
        return bytes(stored.get(Range=f"bytes={start}-{start + length - 1}")["Body"].read())

    _save = _failing_like_a_disk(S3Storage._save)
    delete = _failing_like_a_disk(S3Storage.delete)
    exists = _failing_like_a_disk(S3Storage.exists)
    listdir = _failing_like_a_disk(S3Storage.listdir)
    size = _failing_like_a_disk(S3Storage.size)
    get_modified_time = _failing_like_a_disk(S3Storage.get_modified_time)
