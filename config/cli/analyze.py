"""`relylab analyze`: metrics from a file, or from a study's trials."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import relylab
from config.cli.options import json_option, print_json, print_notes
from config.cli.trials import (
    progress,
    read_options,
    report_options,
    save_report,
    study_or_file,
    trial_options,
)

if TYPE_CHECKING:
    from experiments.models import Study
    from relylab import Report, Results

Attrition = list[dict[str, Any]]


@click.command()
@trial_options
@click.option(
    "--estimates/--labels",
    default=None,
    help="Whether answers are numeric estimates or labels.  [default: by answer_type, or labels]",
)
@click.option("--unaided-condition", multiple=True, metavar="NAME", help="One without advice.")
@click.option("--unaided-block", multiple=True, metavar="NAME", help="One without advice.")
@click.option("--by", multiple=True, metavar="COLUMN", help="Split by this.  [default: condition]")
@click.option(
    "--against",
    metavar="NAME",
    help="The condition that others are compared with.  [default: the study's reference]",
)
@click.option(
    "--outcome", multiple=True, metavar="COLUMN", help="A score, rating or choice to compare too."
)
@click.option(
    "--moderator", multiple=True, metavar="COLUMN", help="A trait to regress the metrics on."
)
@report_options
@json_option
def analyze(
    file: Path | None,
    slug: str | None,
    report: Path | None,
    figures: Path | None,
    against: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure accuracy, reliance and confidence, by condition and with 95% intervals.

    FILE has one row per trial, from relylab or from anywhere else. The roles for --map are
    participant, condition, block, trial, item, truth, initial, initial_confidence, advice,
    advice_confidence, final, final_confidence, judged_probability, judged_right, advice_shown,
    requested, delegated, timed_out, watched and bound; for puzzles, phase, objects_right, solved,
    seconds, requests and solo_seconds; for rounds of games, round, group, agent, density,
    comparison, team_score, chosen, rescued, rescue_seconds and the others of an export. A metric
    is reported whenever its columns are there.
    """
    from relylab.analysis.terminal import render

    origin, options = study_or_file(file, slug), read_options(options)
    options["against"] = against
    if not isinstance(origin, Path):
        from participants.rooms import afterwards

        afterwards.complete(origin)
        if _print_labels(origin, as_json=as_json, with_report=bool(report or figures), **options):
            return
    document = _report(origin, **options) if report or figures else None
    results = document.results if document and document.results else _results(origin, **options)
    attrition = None if isinstance(origin, Path) else _attrition(origin, **options)

    if as_json:
        print_json(results.to_dict() | ({} if attrition is None else {"attrition": attrition}))
    else:
        click.echo(render(results, against=against))
        if attrition:
            click.echo(f"\n{_attrition_table(attrition)}")
    print_notes(results.notes)
    if document:
        save_report(document, report, figures)
        if not isinstance(origin, Path):
            from core.audit import record_export

            record_export(None, origin, f"a report of the {options.get('source', 'live')} runs")


def _print_labels(
    study: "Study", *, as_json: bool, with_report: bool, source: str = "live", **options: Any
) -> bool:
    """Whether the study is a panel of experts, whose labels take the place of the metrics."""
    from analysis.labels import NO_METRICS, study_labels
    from relylab.analysis.terminal import align

    if not (labels := study_labels(study, source)):
        return False
    if with_report:
        raise relylab.UserError(f"{NO_METRICS} Leave out --report and --figures.")
    attrition = _attrition(study, source)
    if as_json:
        print_json({"source": source, "labels": labels.to_dict(), "attrition": attrition})
    else:
        title = f"{study.slug} ({source}): {labels.headline}"
        click.echo("\n\n".join([title, align(labels.table()), _attrition_table(attrition)]))
    print_notes(labels.notes)
    return True


def _results(origin: "Study | Path", **options: Any) -> "Results":
    if isinstance(origin, Path):
        return relylab.analyze(origin, **options)
    from analysis.results import study_results

    return study_results(origin, **{"source": "live"} | options)


def _report(origin: "Study | Path", **options: Any) -> "Report":
    with progress() as on_progress:
        if isinstance(origin, Path):
            return relylab.make_report(origin, on_progress=on_progress, **options)
        from analysis.results import study_report

        return study_report(origin, on_progress=on_progress, **{"source": "live"} | options)


def _attrition(study: "Study", source: str = "live", **options: Any) -> Attrition:
    from analysis.results import attrition

    return attrition(study, source)


def _attrition_table(attrition: Attrition) -> str:
    from relylab.analysis.terminal import LONGEST_NAME, Line, align

    stages = ["started", "completed", "active", "expired", "declined", "screened_out", "late"]
    # These would widen every table, and most studies have none.
    rare = ("left", "withdrawn", "unmatched")
    stages[-1:-1] = [way for way in rare if any(row[way] for row in attrition)]
    lines: list[Line] = [["Attrition", *(stage.removesuffix("_out") for stage in stages)]]
    for row in attrition:
        name = str(row["condition"])
        if len(name) > LONGEST_NAME:
            lines.append(name)
            name = ""
        lines.append([name, *(f"{row[stage]:,}" for stage in stages)])
    return align(lines)
