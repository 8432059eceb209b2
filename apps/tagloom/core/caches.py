"""Keep something derived from a project in memory, until one of its counters moves."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

from cachetools import LRUCache
from django.db import transaction

Value = TypeVar("Value")


class RevisionCache(Generic[Value]):
    def __init__(self, size: int, weigh: Callable[[Value], int] = lambda _: 1) -> None:
        self.entries: LRUCache[Hashable, tuple[int, Value]] = LRUCache(
            size, lambda entry: weigh(entry[1])
        )
        self.lock = Lock()

    def peek(self, key: Hashable) -> Value | None:
        """Whatever is held, however old."""
        with self.lock:
            return self.entries.get(key, (-1, None))[1]

    def get(self, key: Hashable, counter: int, load: Callable[[Value | None], Value]) -> Value:
        """A value at least as new as `counter`. `load` is given the outdated one, if any."""
        with self.lock:
            held_counter, held = self.entries.get(key, (-1, None))
        if held is not None and held_counter >= counter:
            return held
        value = load(held)

        def keep() -> None:
            with self.lock:
                if counter >= self.entries.get(key, (-1, None))[0]:
                    self.entries[key] = (counter, value)

        # What a transaction reads may yet be rolled back.
        transaction.on_commit(keep)
        return value
