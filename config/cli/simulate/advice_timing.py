from pathlib import Path
from typing import Any

import click

import relylab
from config.cli.fit import show_fit
from config.cli.options import json_option, progress_bar, to_numbers
from config.cli.trials import read_options, report_options


def _to_rows(ctx: click.Context, param: click.Parameter, text: str | None) -> list[Any] | None:
    return None if text is None else [to_numbers(ctx, param, row) for row in text.split("/")]


def _to_names(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


NUMBERS: dict[str, Any] = {"metavar": "NUMBERS", "callback": to_numbers}
ROWS: dict[str, Any] = {"metavar": "ROW/ROW", "callback": _to_rows}
NAMES: dict[str, Any] = {"metavar": "NAMES", "callback": _to_names}


@click.command()
@click.option(
    "--unaided", **NUMBERS, help="People's accuracy on each kind of item.  [default: 0.95,0.4]"
)
@click.option("--kinds", **NAMES, help="Their names.  [default: familiar,unfamiliar]")
@click.option(
    "--chain",
    **ROWS,
    help="The chance of each kind after each kind.  "
    "[default: 0.85,0.15/0.3,0.7 for two kinds, or else even]",
)
@click.option(
    "--first", **NUMBERS, help="The chance of each on trial 1.  [default: as in the long run]"
)
@click.option("--advice", type=float, help="The advice's accuracy.  [default: 1]")
@click.option(
    "--start",
    **NUMBERS,
    help="The lowest and highest starting engagement, or 11 levels' shares.  [default: 0.5,0.9]",
)
@click.option("--trials", type=int, help="For each person.  [default: 35]")
@click.option("--random-rate", type=float, help="How often the random rule offers.  [default: 0.5]")
@click.option("--offer-on", **NAMES, help="Where the rule by kind offers.  [default: the harder]")
@click.option("--threshold", type=float, help="Of the confidence rule.  [default: 0.7]")
@click.option(
    "--auroc", type=float, help="How well confidence tells right advice.  [default: 0.75]"
)
@click.option("--assume-unaided", **NUMBERS, help="Add a planner that wrongly assumes this.")
@click.option("--assume-chain", **ROWS, help="Or this.")
@click.option("--assume-advice", type=float, help="Or this.")
@click.option("--assume-start", **NUMBERS, help="Or this.")
@click.option("--assume-trials", type=int, help="Or this.")
@click.option("--people", type=int, help="How many meet the POMDP policy.  [default: 20000]")
@click.option("--map-points", type=int, help="Accuracies on each side of the map.  [default: 16]")
@click.option("--seed", type=int, help="The same seed gives the same result.  [default: 0]")
@report_options
@json_option
def advice_timing(report: Path | None, figures: Path | None, as_json: bool, **options: Any) -> None:
    """When to offer advice to people who tire of it.

    Compares never, always, at random, by kind of item, above a confidence threshold and the POMDP
    policy. The equations are relylab's own, and have not been validated on people.
    """
    with progress_bar("Simulating") as on_progress:
        found = relylab.simulate_advice_timing(on_progress=on_progress, **read_options(options))
    show_fit(found, report=report, figures=figures, as_json=as_json)
