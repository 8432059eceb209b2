"""Go through many rows a few at a time, so that memory stays flat and transactions short."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet

Item = TypeVar("Item")

# Images to a transaction. Annotators wait for the write lock for as long as one takes.
WRITE_CHUNK = 250


def batched(items: Iterable[Item], size: int = WRITE_CHUNK) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def id_chunks(rows: QuerySet[Any], size: int = WRITE_CHUNK) -> Iterator[list[int]]:
    """Ascending ids. Each chunk is a query of its own, so rows may be changed in between."""
    ids, last = rows.order_by("pk").values_list("pk", flat=True), 0
    while chunk := list(ids.filter(pk__gt=last)[:size]):
        yield chunk
        last = chunk[-1]


def delete_in_chunks(rows: QuerySet[Any]) -> None:
    for keys in batched(list(rows.values_list("pk", flat=True)), 1000):
        with transaction.atomic():
            rows.filter(pk__in=keys).delete()
