"""`relylab analyze`: metrics from a file, or from a study's trials."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import relylab
from config.cli.options import json_option, print_json, print_notes, source_option, table_options
from relylab.errors import UserError

if TYPE_CHECKING:
    from relylab import Results

Attrition = list[dict[str, Any]]


def _to_scales(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    from relylab.trials.scales import scales_by_role

    for_person: dict[str, str] = {}
    by_role = {}
    for value in values:
        role, equals, scale = value.partition("=")
        if equals and ":" not in role:
            by_role[role.strip()] = scale.strip()
        else:
            for_person = scales_by_role(value.strip())
    return for_person | by_role


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--study", "slug", metavar="SLUG", help="Analyse a study's trials, not a file.")
@source_option
@click.option("--status", multiple=True, help="Keep only runs that stand so, as completed.")
@click.option("--version", multiple=True, metavar="NAME-OR-NUMBER", help="Keep only this version.")
@click.option(
    "--estimates/--labels",
    default=None,
    help="Whether answers are numeric estimates or labels.  [default: by answer_type, or labels]",
)
@click.option(
    "--confidence-scale",
    multiple=True,
    metavar="[ROLE=]SCALE",
    callback=_to_scales,
    help="ordinal, probability, percent, LOW-HIGH, guess-to-certain:OPTIONS or class:LABEL. "
    "Without a role, it is the scale of the person's initial and final confidence.",
)
@click.option("--missing", multiple=True, metavar="TEXT", help="What stands for no value, as -99.")
@click.option("--unaided-condition", multiple=True, metavar="NAME", help="One without advice.")
@click.option("--unaided-block", multiple=True, metavar="NAME", help="One without advice.")
@click.option("--by", multiple=True, metavar="COLUMN", help="Split by this.  [default: condition]")
@click.option("--against", metavar="NAME", help="The condition that the table compares others to.")
@table_options
@json_option
def analyze(
    file: Path | None,
    slug: str | None,
    mapping: dict[str, str],
    missing: Sequence[str],
    against: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure accuracy, reliance and confidence, by condition and with 95% intervals.

    FILE has one row per trial, from relylab or from anywhere else. The roles for --map are
    participant, condition, block, trial, item, truth, initial, initial_confidence, advice,
    advice_confidence, final, final_confidence, judged_probability, judged_right, advice_shown,
    requested, delegated and timed_out; for puzzles, phase, objects_right, solved, seconds,
    requests and solo_seconds. A metric is reported whenever its columns are there.
    """
    from relylab.analysis.terminal import render

    options |= {"map": mapping, "missing": missing or None}
    if file and not slug:
        if not (file.suffix or file.exists()):
            raise UserError(f"There is no file '{file}'. For a study, write --study {file}.")
        results, attrition = relylab.analyze(file, **options), None
    elif slug and not file:
        results, attrition = _analyze_study(slug, options)
    else:
        raise click.UsageError("Give either a FILE or --study SLUG.")

    if as_json:
        print_json(results.to_dict() | ({} if attrition is None else {"attrition": attrition}))
    else:
        click.echo(render(results, against=against))
        if attrition:
            click.echo(f"\n{_attrition_table(attrition)}")
    print_notes(results.notes)


def _analyze_study(slug: str, options: dict[str, Any]) -> tuple["Results", Attrition]:
    from config.startup import start_django

    start_django()
    from analysis.results import attrition, study_results
    from experiments.studies import find_study

    study, source = find_study(slug), options.pop("source") or "live"
    return study_results(study, source, **options), attrition(study, source)


def _attrition_table(attrition: Attrition) -> str:
    from relylab.analysis.terminal import LONGEST_NAME, Line, align

    stages = ["started", "completed", "active", "expired", "declined", "screened_out", "late"]
    lines: list[Line] = [["Attrition", *(stage.removesuffix("_out") for stage in stages)]]
    for row in attrition:
        name = str(row["condition"])
        if len(name) > LONGEST_NAME:
            lines.append(name)
            name = ""
        lines.append([name, *(f"{row[stage]:,}" for stage in stages)])
    return align(lines)
