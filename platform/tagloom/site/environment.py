"""The operator's settings, read from the environment and checked. docs/deployment.md lists them."""

import os
import re
from collections.abc import Callable
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django.conf
from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import to_locale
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


def listed(name: str, is_valid: Callable[[str], object], kind: str) -> list[str]:
    values = [each.strip() for each in text(name).split(",") if each.strip()]
    for value in values:
        if not is_valid(value):
            raise ImproperlyConfigured(f"{name} has “{value}”, which is not {kind}.")
    return values


def check_proxies() -> None:
    """uvicorn reads this itself, and passes over what it cannot parse."""

    def is_network(value: str) -> bool:
        try:
            return bool(ip_network(value))
        except ValueError:
            return False

    if os.environ.get("FORWARDED_ALLOW_IPS") != "*":
        listed("FORWARDED_ALLOW_IPS", is_network, "an IP address or a network such as 10.0.0.0/8")


def import_prefixes() -> list[str]:
    shape = re.compile(r"s3://[\w.-]+(/.*)?")
    return listed("TAGLOOM_IMPORT_PREFIXES", shape.fullmatch, "like s3://BUCKET/PREFIX")


def providers() -> list[str]:
    """Whether they are installed shows when the model loads, since ONNX Runtime is large."""
    shape, default = re.compile(r"\w+ExecutionProvider"), "CPUExecutionProvider"
    return listed("TAGLOOM_ONNX_PROVIDERS", shape.fullmatch, f"a name like {default}") or [default]


def language(folders: list[Path]) -> str:
    """Django cannot start without a catalogue, be it one of its own."""
    code, own = text("TAGLOOM_LANGUAGE", "en"), Path(django.conf.__file__).with_name("locale")
    names = to_locale(code), code.partition("-")[0]
    is_known = any((folder / name).is_dir() for folder in [own, *folders] for name in names)
    if not (is_known and re.fullmatch(r"[a-z]{2,3}(-[a-zA-Z0-9]+)*", code)):
        raise ImproperlyConfigured(
            f"TAGLOOM_LANGUAGE must be a known language's code, such as de or pt-br, not “{code}”."
        )
    return code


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
