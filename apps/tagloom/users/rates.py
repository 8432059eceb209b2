"""Rate limits for what strangers can try. They are in the database, so every process agrees."""

import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from tagloom.users.models import Attempts, digest_of


@dataclass(frozen=True)
class Rate:
    name: str
    most: int
    minutes: int

    def spend(self, who: str) -> None:
        """Count an attempt before it is made, so that many at once cannot slip through."""
        now, key = timezone.now(), self._key(who)
        with transaction.atomic():
            Attempts.objects.filter(key=key, forgotten_at__lte=now).delete()
            fresh = Attempts(key=key, forgotten_at=now + timedelta(minutes=self.minutes))
            Attempts.objects.bulk_create([fresh], ignore_conflicts=True)
            left = Attempts.objects.filter(key=key, count__lt=self.most)
            if not left.update(count=F("count") + 1):
                message = _("Too many attempts. Try again in %(minutes)s minutes.")
                raise ValidationError(message, "rate", {"minutes": self.minutes})

    def refund(self, who: str) -> None:
        with transaction.atomic():
            Attempts.objects.filter(key=self._key(who), count__gt=0).update(count=F("count") - 1)

    def _key(self, who: str) -> str:
        return digest_of(f"{self.name} {who}")


# A classroom or an office shares one address, so the limits for an address are generous.
WRONG_PASSWORDS_FROM_AN_ADDRESS = Rate("sign-in", 100, 15)
WRONG_PASSWORDS_FOR_A_NAME_FROM_AN_ADDRESS = Rate("guess", 10, 15)
WRONG_PASSWORDS_FOR_A_NAME = Rate("name", 50, 15)  # so one address cannot lock its owner out
NEW_ACCOUNTS_FROM_AN_ADDRESS = Rate("entry", 100, 60)
RESET_MAILS = Rate("reset", 5, 60)


@contextmanager
def password_attempt(request: HttpRequest, username: str) -> Iterator[None]:
    """For a block that raises if the password is wrong. A right one is not counted."""
    address, name = address_of(request), username.casefold()
    limits = [
        (WRONG_PASSWORDS_FROM_AN_ADDRESS, address),
        (WRONG_PASSWORDS_FOR_A_NAME_FROM_AN_ADDRESS, f"{address} {name}"),
        (WRONG_PASSWORDS_FOR_A_NAME, name),
    ]
    for rate, who in limits:
        rate.spend(who)
    yield
    for rate, who in limits:
        rate.refund(who)


def address_of(request: HttpRequest) -> str:
    """One IPv6 customer has a whole /64. A proxy may write an IPv4 address as an IPv6 one."""
    given = str(request.META.get("REMOTE_ADDR", ""))
    try:
        address = ipaddress.IPv6Address(given)
    except ValueError:
        return given
    return str(address.ipv4_mapped or ipaddress.ip_network((address.packed, 64), strict=False))
