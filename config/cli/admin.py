"""`relylab admin`: get into the admin."""

import click

from config.startup import start_django


@click.command()
@click.argument("name", default="admin")
@click.option("--unlock", is_flag=True, help="Only end this account's wait after wrong guesses.")
def admin(name: str, unlock: bool) -> None:
    """Create an administrator, or give one a new password.

    This also turns off their two-factor sign-in, and ends any wait after wrong guesses.
    """
    start_django()
    from core import accounts

    if unlock:
        accounts.unlock(name)
        click.echo(f"{name} can try to sign in again now.")
        return
    if accounts.has_two_factor(name):
        click.echo(f"Turning off two-factor sign-in for {name}. Set it up again.", err=True)
    click.echo(f"Sign in as {name} with the password {accounts.reset_administrator(name)}")
