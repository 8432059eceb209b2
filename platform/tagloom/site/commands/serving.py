import ipaddress
import socket
from functools import partial
from urllib.parse import urljoin

import click
from django.conf import settings
from django.urls import reverse

from tagloom.exchange.demo import create_demo
from tagloom.site.commands.operating import check_storage
from tagloom.site.supervisor import Web, Worker, supervise
from tagloom.users.services import open_setup


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets others in.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--demo", is_flag=True, help="Add a project of sample photographs.")
@click.option("--worker/--no-worker", default=True, help="Leave jobs to `tagloom worker`.")
@click.option("--processes", default=1, type=click.IntRange(1, 64), help="Web processes.")
def serve(host: str, port: int, demo: bool, worker: bool, processes: int) -> None:
    """Run the web server and a worker until stopped."""
    check_storage()
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host."
        ) from error
    bound, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(bound)
    name = socket.gethostname() if address.is_unspecified else host
    name = f"[{name}]" if ":" in name else name
    # Without a public address, people come by whichever name this machine has for them.
    settings.ALLOWED_HOSTS.append(name if address.is_loopback or settings.PUBLIC_URL else "*")

    if demo:
        create_demo()
    url = settings.PUBLIC_URL or f"http://{name}:{port}"
    click.echo(f"Tagloom is at {url}/ and keeps its data in {settings.HOME}")
    if secret := open_setup():
        link = urljoin(url, reverse("setup", args=[secret]))
        click.echo(f"\nCreate the administrator with this link. It works once.\n\n    {link}\n")
    supervise([partial(Web, listener)] * processes + [Worker] * worker)


@click.command()
def worker() -> None:
    """Run a worker alone, for background jobs."""
    check_storage()
    supervise([Worker])
