"""Call an address that a user has supplied, without letting it lead into a private network."""

import http.client
import ipaddress
import re
import socket
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from email.message import Message
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit, urlunsplit

import orjson
from django.conf import settings
from django.utils.encoding import iri_to_uri

from tagloom.core.text import storable

MAX_REPLY_BYTES = 20_000_000
CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
NAT64 = ipaddress.ip_network("64:ff9b::/96")


class OutboundError(Exception):
    """The message says what went wrong, for the person who gave the address."""


class Reply(NamedTuple):
    status: int
    headers: Message
    content: bytes


def without_password(url: str) -> str:
    return re.sub(r"^(\w+://[^/?#:]*:)[^/?#]*@", r"\1…@", url)


def post(url: str, body: bytes, headers: Mapping[str, str], seconds: float) -> Reply:
    """Send JSON. Redirects are not followed."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in CONNECTIONS or not parts.hostname:
            raise OutboundError(f"{url} is not an http or https address.")
        usual = {"Content-Type": "application/json", "User-Agent": "Tagloom"}
        login, _, host = parts.netloc.rpartition("@")
        if login:
            usual["Authorization"] = f"Basic {b64encode(unquote_to_bytes(login)).decode()}"
        target = iri_to_uri(urlunsplit(("", "", parts.path or "/", parts.query, "")))
        with _cut_off_after(seconds) as connect, closing(CONNECTIONS[parts.scheme](host)) as link:
            link._create_connection = connect
            link.request("POST", target, body, {**usual, **headers})
            response = link.getresponse()
            return Reply(response.status, response.headers, response.read(MAX_REPLY_BYTES))
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = storable(str(error), 300)
        raise OutboundError(f"{without_password(url)} cannot be reached: {cause}.") from error


@contextmanager
def _cut_off_after(seconds: float) -> Iterator[Callable[..., socket.socket]]:
    """Gives a way to connect. A socket's own timeout starts again with each byte that comes."""
    deadline = time.monotonic() + seconds

    def connect(address: tuple[str, int], *_: object) -> socket.socket:
        connected = _connect_checked(*address, seconds)
        handle = stack.enter_context(connected.dup())  # TLS takes the other one over
        timer = threading.Timer(deadline - time.monotonic(), _shut_down, [handle])
        timer.start()
        stack.callback(timer.cancel)
        return connected

    with ExitStack() as stack:
        try:
            yield connect
        except (OSError, http.client.HTTPException) as error:
            if time.monotonic() < deadline:
                raise
            raise TimeoutError(f"it has not answered within {seconds:g} s") from error


def _shut_down(handle: socket.socket) -> None:
    with suppress(OSError):
        handle.shutdown(socket.SHUT_RDWR)


def post_json(url: str, body: Any, token: str) -> Any:
    status, _, content = post(url, orjson.dumps(body), {"Authorization": f"Bearer {token}"}, 60)
    try:
        reply = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise OutboundError(f"{url} answered {status}, and not with JSON.") from error
    if status != 200:
        detail = reply.get("detail", "") if isinstance(reply, dict) else ""
        raise OutboundError(f"{url} answered {status}. {str(detail)[:300]!r}")
    return reply


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(parsed.packed[-4:]) if parsed in NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not parsed.is_multicast


def _connect_checked(host: str, port: int, seconds: float) -> socket.socket:
    """Connect to the very address that was checked, so that a name cannot change in between."""
    found = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not (settings.ALLOW_PRIVATE_ADDRESSES or all(map(is_public, found))):
        raise OutboundError(
            f"{host} is a private address. The server's operator can allow those by setting "
            "TAGLOOM_ALLOW_PRIVATE_ADDRESSES=1."
        )
    for each in found[:-1]:
        with suppress(OSError):  # the addresses share the time
            connected = socket.create_connection((each, port), seconds / len(found))
            connected.settimeout(seconds)
            return connected
    return socket.create_connection((found[-1], port), seconds)
