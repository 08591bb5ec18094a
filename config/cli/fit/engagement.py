from typing import Any

import click

from config.cli.fit import fit_options, run_fit


@click.command()
@click.option("--by", multiple=True, metavar="COLUMN", help="Draw by this.  [default: condition]")
@click.option(
    "--unaided-condition",
    "unaided_conditions",
    multiple=True,
    metavar="NAME",
    help="A condition that had no advice, if no column says so.",
)
@click.option(
    "--unaided-block", "unaided_blocks", multiple=True, metavar="NAME", help="Or such a block."
)
@click.option("--advice-accuracy", type=float, help="For a table that doesn't hold the advice.")
@click.option(
    "--options",
    type=int,
    metavar="K",
    help="How many answers an item has.  [default: as many as occur]",
)
@fit_options
def engagement(**options: Any) -> None:
    """Whether people tire of needless advice, and the settings for a timing policy.

    FILE has one row per trial, with the roles participant, truth and final. It uses item_kind,
    advice_shown, advice, initial, trial, dismissed and ai_off where it has them.
    """
    run_fit("engagement", **options)
