"""`relylab llm`: put a language model to work. Each subcommand has a module here."""

from importlib.util import find_spec

import click

from config.cli import Commands

COMMANDS = ["advise", "evaluate", "play", "distortion", "provider", "calls"]
PRESENT = [name for name in COMMANDS if find_spec(f"{__name__}.{name}")]


@click.group(cls=Commands, names=PRESENT, package=__name__)
def llm() -> None:
    """Use a language model as an adviser, a subject or a judge."""
