from typing import Any

import click

from config.cli.fit import fit_options, run_fit


@click.command()
@click.option("--by", multiple=True, metavar="COLUMN", help="Split by this.  [default: condition]")
@click.option(
    "--variant",
    metavar="NAME",
    help="Report the parameters of this model: constant, fixed, one-rate, symmetric, "
    "baseline-only, weight-only or full.  [default: full]",
)
@fit_options
def recalibration(**options: Any) -> None:
    """How people learn what an AI's confidence means.

    Needs participant, truth, advice, advice_confidence and judged_right. Without judged_right,
    following the advice stands in for it.
    """
    run_fit("recalibration", **options)
