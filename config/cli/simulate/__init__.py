"""`relylab simulate`: run a model that needs no data. Each has a module here."""

import click

from config.cli import Commands

SIMULATIONS = ("advice-timing", "agents", "cascade")


@click.group(cls=Commands, names=SIMULATIONS, package=__name__)
def simulate() -> None:
    """Simulate when to offer advice, how agents play, or how helping spreads."""


def to_numbers(ctx: click.Context, param: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(each) for each in text.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter(f"'{text}' should be numbers, such as 0.1,0.3,0.5.") from None
