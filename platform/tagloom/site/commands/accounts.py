import click
from django.conf import settings
from django.contrib.auth.password_validation import validate_password

from tagloom.users import services
from tagloom.users.models import User


def ask_password() -> str:
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))


@click.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Make an administrator, who reaches every project.")
@click.option("--token", is_flag=True, help="Ask for no password, and print an API token.")
def adduser(name: str, admin: bool, token: bool) -> None:
    """Create an account."""
    user = services.create_user(name, None if token else ask_password(), admin=admin)
    click.echo(f"Created {'the administrator' if admin else 'the account'} {user}.", err=True)
    if token:
        click.echo(services.create_token(user, "Made with the account").secret)


@click.command()
@click.argument("name")
@click.option("--link", is_flag=True, help="Print a link with which they set it themselves.")
def password(name: str, link: bool) -> None:
    """Give an account a new password."""
    user = User.objects.filter(username=name).first()
    if user is None:
        raise click.ClickException(f"There is no account called “{name}”.")
    services.require_active(user)
    if link:
        if not settings.PUBLIC_ORIGIN:
            click.echo("If Tagloom is at another host or port, change them in this link.", err=True)
        click.echo((settings.PUBLIC_ORIGIN or "http://127.0.0.1:8000") + services.reset_path(user))
        return
    secret = ask_password()
    validate_password(secret, user)
    user.set_password(secret)
    user.save(update_fields=["password"])
