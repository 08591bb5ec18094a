from pathlib import Path
from typing import Any

import click

import relylab
from config.cli.fit import show_fit
from config.cli.options import json_option, progress_bar, to_numbers
from config.cli.trials import read_options, report_options


@click.command()
@click.option(
    "--thresholds",
    metavar="NUMBERS",
    callback=to_numbers,
    help="The propensities that it takes to notice a rescue, such as 0.1,0.3,0.5.  "
    "[default: 0 to 0.8 in steps of 0.05]",
)
@click.option("--robot-rate", type=float, help="The chance that a robot rescues.  [default: 0.2]")
@click.option("--signal", type=float, help="How far a signal lowers the threshold.  [default: 0.2]")
@click.option("--people", type=int, help="How many take part in a run.  [default: 50]")
@click.option("--events", type=int, help="How often somebody is trapped.  [default: 500]")
@click.option("--observers", type=int, help="How many are near each event.  [default: 5]")
@click.option("--baseline-alpha", type=float, help="α of the baselines' Beta(α, β).  [default: 2]")
@click.option("--baseline-beta", type=float, help="Its β.  [default: 6]")
@click.option("--learning-rate", type=float, help="The step up on noticing.  [default: 0.1]")
@click.option("--relaxation-rate", type=float, help="The step back otherwise.  [default: 0.1]")
@click.option("--cascade-above", type=float, help="The final mean that counts.  [default: 0.5]")
@click.option("--runs", type=int, help="For each threshold and condition.  [default: 2000]")
@click.option("--seed", type=int, help="The same seed gives the same result.  [default: 0]")
@report_options
@json_option
def cascade(report: Path | None, figures: Path | None, as_json: bool, **options: Any) -> None:
    """How helping spreads among people who watch rescues.

    Compares no robot, a silent one and one that signals, over attention thresholds. The model is
    relylab's own, and is fitted to no data.
    """
    with progress_bar("Simulating") as on_progress:
        found = relylab.simulate_cascade(on_progress=on_progress, **read_options(options))
    show_fit(found, report=report, figures=figures, as_json=as_json)
