"""Call an address that a user has supplied, without letting it lead into a private network."""

import http.client
import ipaddress
import socket
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

import orjson
from django.conf import settings

TIMEOUT_S = 60
MAX_REPLY_BYTES = 20_000_000
CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}


class OutboundError(Exception):
    """The message says what went wrong, for the person who gave the address."""


def post_json(url: str, body: Any, token: str) -> Any:
    """Redirects are not followed."""
    parts = urlsplit(url)
    if parts.scheme not in CONNECTIONS or not parts.hostname:
        raise OutboundError(f"{url} is not an http or https address.")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    try:
        with closing(
            CONNECTIONS[parts.scheme](parts.hostname, parts.port, timeout=TIMEOUT_S)
        ) as connection:
            connection._create_connection = _connect_checked
            connection.request("POST", parts.path, orjson.dumps(body), headers)
            response = connection.getresponse()
            content = response.read(MAX_REPLY_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise OutboundError(f"{url} cannot be reached: {error}.") from error
    try:
        reply = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise OutboundError(f"{url} answered {response.status}, and not with JSON.") from error
    if response.status != 200:
        detail = reply.get("detail", "") if isinstance(reply, dict) else ""
        raise OutboundError(f"{url} answered {response.status}. {str(detail)[:300]!r}")
    return reply


def _connect_checked(address: tuple[str, int], timeout: float, source: object) -> socket.socket:
    """Connect to the very address that was checked, so that a name cannot change in between."""
    host, port = address
    found = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not settings.ALLOW_PRIVATE_ADDRESSES and not all(
        ipaddress.ip_address(each).is_global for each in found
    ):
        raise OutboundError(
            f"{host} is a private address. The server's operator can allow those by setting "
            "TAGLOOM_ALLOW_PRIVATE_ADDRESSES=1."
        )
    for each in found[:-1]:
        try:
            return socket.create_connection((each, port), timeout)
        except OSError:
            continue
    return socket.create_connection((found[-1], port), timeout)
