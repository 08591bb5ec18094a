"""`relylab admin`: get into the admin."""

import click

from config.startup import start_django


@click.command()
@click.argument("name", default="admin")
def admin(name: str) -> None:
    """Create an administrator, or give one a new password."""
    start_django()
    from core.accounts import reset_administrator

    click.echo(f"Sign in as {name} with the password {reset_administrator(name)}")
