from typing import Any

import click

from config.cli.fit import fit_options, run_fit


@click.command()
@click.option(
    "--predictor",
    type=click.Choice(["solo", "requests", "none"]),
    help="The measure of help: the solo share, or the count of requests.  [default: solo]",
)
@click.option("--conditions", is_flag=True, help="Add an indicator for each condition but one.")
@click.option(
    "--against", metavar="NAME", help="That one condition.  [default: the first without help]"
)
@click.option("--compare", is_flag=True, help="Also compare models on held-out people. Slower.")
@click.option("--chains", type=int, help="How many chains to sample.  [default: 4]")
@click.option("--draws", type=int, help="Draws kept from each chain.  [default: 2000]")
@click.option("--warmup", type=int, help="Draws that tune each chain first.  [default: 1000]")
@click.option("--seed", type=int, help="Fixes the draws and the folds.  [default: 0]")
@fit_options
def latent_ability(**options: Any) -> None:
    """Skill at puzzles before and after access to an AI.

    A Bayesian model of each person's change in ability, and of how it goes with their use of help.
    It needs the extra `bayes`.
    """
    run_fit("latent-ability", on_progress=_say, **options)


def _say(share: float, doing: str) -> None:
    click.echo(f"{doing}...", err=True)
