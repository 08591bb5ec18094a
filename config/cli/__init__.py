"""The `relylab` command. Each subcommand is thin, and imports Django only if it needs it."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from relylab.errors import UserError

COMMANDS = [
    *("serve", "bank", "questionnaire", "study", "bots", "rehearse", "export", "analyze", "fit"),
    *("simulate", "replay", "power", "llm", "panel", "withdraw"),
    *("admin", "backup", "restore", "doctor"),
]


class Commands(click.Group):
    """Loads only the subcommand that was asked for, from the module of its name."""

    def __init__(
        self, *args: Any, names: Sequence[str] = COMMANDS, package: str = __name__, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.names, self.package = names, package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.names:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{self.package}.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="relylab")
def main() -> None:
    """Run experiments on how people decide with an AI's help."""
    for stream in (sys.stdout, sys.stderr):
        # Items hold any script, whatever the locale or the Windows code page says.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
