"""The operator's settings, read from the environment and checked. docs/deployment.md lists them."""

import os
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

MAY_BE_LOCAL = ("sqlite", "postgres", "postgresql", "unix")  # a file or a socket, and no host
# By default a server that has vanished holds a thread for minutes, or in mid-query for two hours.
PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "keepalives_count": 4,
}


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def listed(name: str, default: str = "") -> list[str]:
    return [each.strip() for each in text(name, default).split(",") if each.strip()]


def choice(name: str, *allowed: str) -> str:
    """The first is the default."""
    value = text(name, allowed[0])
    if value not in allowed:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(allowed)}, not “{value}”.")
    return value


def address(name: str, *schemes: str) -> str:
    """The message leaves the value out, since it may hold a password."""
    value = text(name)
    try:
        parts = urlsplit(value)
        place = parts.hostname or (parts.scheme in MAY_BE_LOCAL and parts.path)
        is_valid = parts.scheme in schemes and place and parts.port != 0
    except ValueError:
        is_valid = False
    if value and not is_valid:
        starts = " or ".join(f"{scheme}://" for scheme in schemes)
        raise ImproperlyConfigured(f"{name} must be an address that starts with {starts}.")
    return value


def needs(name: str, *others: str, because: str) -> None:
    if text(name) and (missing := [other for other in others if not text(other)]):
        raise ImproperlyConfigured(f"{name} needs {' and '.join(missing)} too, because {because}.")


def secret(name: str, shortest: int) -> str:
    if 0 < len(text(name)) < shortest:
        raise ImproperlyConfigured(f"{name} must have at least {shortest} characters.")
    return text(name)


def database() -> dict[str, Any]:
    url = address("DATABASE_URL", "postgres", "postgresql", "sqlite")
    named = dict(Env.db_url_config(url)) if url else {}
    if url.lower().startswith("postgres"):
        named["OPTIONS"] = PATIENCE | named.get("OPTIONS", {})
    return named


def issuer() -> str:
    """allauth trusts a token because it came over TLS, and adds a slash to the address."""
    url = address("TAGLOOM_OIDC_ISSUER", "https", "http")
    parts = urlsplit(url)
    if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured("TAGLOOM_OIDC_ISSUER must be an https address.")
    return url.rstrip("/")


def mail() -> dict[str, Any]:
    url = address("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")
    return dict(Env.email_url_config(url)) if url else {}
