"""List the files under an S3 prefix."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError

from tagloom.core.validation import require
from tagloom.exchange.containers import in_order, is_archive
from tagloom.galleries.sources import Source, is_stray


def check_s3_prefix(address: str) -> None:
    """The server's credentials may reach much more than a manager should."""
    require(
        ".." not in address.split("/")
        and any(
            f"{address}/".startswith(each.rstrip("/") + "/") for each in settings.IMPORT_PREFIXES
        ),
        "The server's operator has not listed this prefix in TAGLOOM_IMPORT_PREFIXES.",
    )


def in_s3(address: str) -> list[Source]:
    import boto3
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError

    bucket, _, prefix = address.removeprefix("s3://").partition("/")
    prefix = prefix and prefix.rstrip("/") + "/"

    @contextmanager
    def open_object(key: str) -> Iterator[IO[bytes]]:
        try:
            if is_archive(key):
                with TemporaryFile() as copy:
                    client.download_fileobj(bucket, key, copy)
                    yield copy
            else:
                with closing(client.get_object(Bucket=bucket, Key=key)["Body"]) as body:
                    yield body
        except (Boto3Error, BotoCoreError, ClientError) as error:
            raise OSError(0, str(error)) from error

    try:
        client = boto3.client("s3")
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        keys = [each["Key"] for page in pages for each in page.get("Contents", [])]
    except (BotoCoreError, ClientError) as error:
        raise ValidationError(f"{address} cannot be listed: {error}") from error
    found = [
        Source(key.removeprefix(prefix), partial(open_object, key), is_remote=True)
        for key in keys
        if not key.endswith("/")  # consoles store folders as empty objects
    ]
    require(found, f"There are no files under s3://{bucket}/{prefix}.")
    return in_order([each for each in found if not is_stray(each.path)])
