"""Call an address that a user has supplied, without letting it lead into a private network."""

import http.client
import ipaddress
import socket
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

import orjson
from django.conf import settings

MAX_REPLY_BYTES = 20_000_000
CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
NAT64 = ipaddress.ip_network("64:ff9b::/96")


class OutboundError(Exception):
    """The message says what went wrong, for the person who gave the address."""


def post(url: str, body: bytes, headers: Mapping[str, str], seconds: float) -> tuple[int, bytes]:
    """Send JSON, and return the reply's status and content. Redirects are not followed."""
    sockets: list[socket.socket] = []

    def connect(address: tuple[str, int], *_: object) -> socket.socket:
        connected = _connect_checked(*address, seconds)
        sockets.append(connected.dup())
        return connected

    def cut_off() -> None:
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    # A socket's own timeout starts again with every byte that trickles in.
    deadline = threading.Timer(seconds, cut_off)
    deadline.start()
    try:
        parts = urlsplit(url)
        if parts.scheme not in CONNECTIONS or not parts.hostname:
            raise OutboundError(f"{url} is not an http or https address.")
        with closing(CONNECTIONS[parts.scheme](parts.hostname, parts.port)) as connection:
            connection._create_connection = connect
            target = parts._replace(scheme="", netloc="", fragment="").geturl() or "/"
            connection.request(
                "POST", target, body, {"Content-Type": "application/json", **headers}
            )
            response = connection.getresponse()
            return response.status, response.read(MAX_REPLY_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise OutboundError(f"{url} cannot be reached: {error}.") from error
    finally:
        deadline.cancel()
        for each in sockets:
            each.close()


def post_json(url: str, body: Any, token: str) -> Any:
    status, content = post(url, orjson.dumps(body), {"Authorization": f"Bearer {token}"}, 60)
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
        with suppress(OSError):
            return socket.create_connection((each, port), seconds)
    return socket.create_connection((found[-1], port), seconds)
