"""`relylab serve`: run the site."""

import secrets
import socket

import click

from config.startup import start_django
from relylab.errors import UserError

EVERY_ADDRESS = ("0.0.0.0", "::")


@click.command()
@click.option("--demo", is_flag=True, help="Also open a demo study with simulated runs.")
@click.option("--host", default="127.0.0.1", help="Use 0.0.0.0 to let other computers in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
def serve(demo: bool, host: str, port: int) -> None:
    """Serve the studies and the admin, until Ctrl+C."""
    listener = _listen(host, port)  # first, so that a busy port costs no one-time password
    start_django()
    import uvicorn
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection

    from config.asgi import application
    from config.demo import prepare_demo
    from core.accounts import has_administrator, reset_administrator

    site = settings.PUBLIC_URL or _address(host, listener.getsockname()[1])
    lines = [f"relylab is serving {site}, with its data in {settings.HOME}", ""]
    if demo:
        click.echo("Preparing the demo study...", err=True)
        path = f"/s/{prepare_demo().slug}/?participant=try-{secrets.token_hex(2)}"
        lines.append(f"  Take part:  {site}{path}")
    lines.append(f"  Admin:      {site}/admin/")
    if has_administrator():
        lines.append("  Forgot the password? `relylab admin` makes a new one.")
    else:
        lines += ["  Username:   admin", f"  Password:   {reset_administrator('admin')}"]
    call_command("clearsessions")
    connection.close()

    # The access log stays off, since addresses hold tokens and recruiters' IDs.
    config = uvicorn.Config(
        application, lifespan="on", ws="websockets-sansio", ws_max_size=1024, access_log=False,
        log_config=None, timeout_graceful_shutdown=10,
    )  # fmt: skip
    click.echo("\n".join([*lines, "", "Press Ctrl+C to stop."]))
    try:
        uvicorn.Server(config).run([listener])
    except KeyboardInterrupt:
        click.echo("Stopped.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UserError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host."
        ) from error


def _address(host: str, port: int) -> str:
    if host in EVERY_ADDRESS:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
