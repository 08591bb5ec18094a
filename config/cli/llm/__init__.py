"""`relylab llm`: put a language model to work. Each subcommand has a module here."""

import click

from config.cli import Commands

COMMANDS = ["advise", "evaluate", "play", "distortion", "provider", "calls"]


@click.group(cls=Commands, names=COMMANDS, package=__name__)
def llm() -> None:
    """Use a language model as an adviser, a subject or a judge."""
