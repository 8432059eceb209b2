from functools import partial
from typing import Any

from django.db import transaction
from django.dispatch import Signal


def send_on_commit(signal: Signal, **details: Any) -> None:
    """Tell the apps further down, once the change is safe. Their faults are logged, not raised."""
    if signal.receivers:
        transaction.on_commit(partial(signal.send_robust, sender=None, **details))
