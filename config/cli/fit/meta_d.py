from typing import Any

import click

from config.cli.fit import fit_options, run_fit


@click.command()
@click.option("--by", multiple=True, metavar="COLUMN", help="Split by this.  [default: condition]")
@click.option(
    "--answers",
    type=click.Choice(["initial", "final", "advice"]),
    help="Whose answers and confidence to fit.  [default: initial, or else final]",
)
@click.option(
    "--levels",
    type=int,
    metavar="K",
    help="Sort confidence into this many levels.  [default: a short scale's own, or quartiles]",
)
@click.option("--padding/--no-padding", default=True, help="Add 1 / 2K to each count.")
@fit_options
def meta_d(**options: Any) -> None:
    """Meta-d′ and M-ratio: how well confidence tracks being right.

    FILE has one row per trial of a choice between two alternatives, with the roles truth, initial
    and initial_confidence, and participant if there are several. Confidence may be ratings or
    probabilities.
    """
    run_fit("meta-d", **options)
