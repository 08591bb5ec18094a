from pathlib import Path
from typing import Any

import click

from config.cli.fit import fit_options, show_fit
from config.cli.options import print_notes, to_numbers
from config.cli.trials import progress, read_options, study_or_file


def _a_json_file(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    # `--out rounds.csv`, with the arguments in the wrong order, must not replace the data.
    if path and path.suffix.lower() != ".json":
        raise click.BadParameter(f"A policy is a JSON file, so call it {path.stem}.json.")
    return path


@click.command()
@click.option("--states", type=int, metavar="N", help="From 2 to 5.  [default: as BIC chooses]")
@click.option(
    "--rewards",
    metavar="R0,R1,...",
    callback=to_numbers,
    help="What a round in each state is worth.  [default: 40 × its chance of helping after a "
    "signal, which is relylab's choice]",
)
@click.option(
    "--cost",
    metavar="COST|SIGNAL,HELP",
    callback=to_numbers,
    help="Of a signal and of helping.  [default: 15]",
)
@click.option(
    "--schedule",
    metavar="RHRHR",
    help="Who is trapped in each round to solve for: the robot or the human.  [default: as in "
    "the study of --into, or else the data]",
)
@click.option("--starts", type=int, metavar="N", help="Random starts of EM.  [default: 30]")
@click.option(
    "--resamples",
    type=int,
    metavar="N",
    help="Refits for the intervals and the optimism, or 0.  [default: 40]",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_a_json_file,
    help="Save the solved policy to this JSON file.",
)
@click.option("--into", metavar="SLUG", help="Load the solved policy into this study.")
@fit_options
def prosocial_pomdp(
    file: Path | None, slug: str | None, out: Path | None, into: str | None, **options: Any
) -> None:
    """How a robot's actions shape helping, and the policy that earns the most.

    FILE has one row per round of the token game, with the roles participant, round, robot_action
    and rescued. Run it once to see the hidden states. Then run it with --rewards, and with --out
    or --into.
    """
    from relylab.fits.prosocial_pomdp import fit

    origin = study_or_file(file, slug)
    if out and file and out.resolve() == file.resolve():
        raise click.BadParameter("It would replace the data.", param_hint="--out")
    output = {name: options.pop(name) for name in ("report", "figures", "as_json")}
    options = read_options(options)
    target = study_or_file(None, into) if into else None
    if target and not isinstance(target, Path):
        from analysis.policy.loading import schedule_for

        options["schedule"] = schedule_for(target, options.get("schedule"))
    data: Any = origin
    if not isinstance(origin, Path):
        from analysis.reading import study_data

        data, options = study_data(origin, options)
    with progress() as on_progress:
        found = fit(data, on_progress=on_progress, **options)
    show_fit(found, **output)
    if out:
        found.save_policy(out)
        click.echo(f"Wrote the policy to {out}. `relylab study policy` loads it.", err=True)
        print_notes([] if target else found.policy.cautions)  # loading says them too
    if target and not isinstance(target, Path):
        from analysis.policy.loading import load_policy

        loaded = load_policy(target, found.policy)
        click.echo(str(loaded), err=True)
        print_notes([*loaded.problems, *loaded.notes])
