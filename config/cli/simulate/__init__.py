"""`relylab simulate`: run a model that needs no data. Each has a module here."""

import click

from config.cli import Commands

SIMULATIONS = ("advice-timing", "agents", "cascade")


@click.group(cls=Commands, names=SIMULATIONS, package=__name__)
def simulate() -> None:
    """Simulate when to offer advice, how agents play, or how helping spreads."""
