"""The options by which `analyze` and `fit` are given their trials, and asked for a report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from config.cli.options import F, source_option, stacked, table_options
from relylab.errors import UserError

if TYPE_CHECKING:
    from experiments.models import Study
    from relylab.report.document import OnProgress, Report


def _to_scales(
    ctx: click.Context, param: click.Parameter, values: Sequence[str]
) -> dict[str, str] | None:
    from relylab.trials.scales import scales_by_role

    for_person: dict[str, str] = {}
    by_role = {}
    for value in values:
        role, equals, scale = value.partition("=")
        if equals and ":" not in role:
            by_role[role.strip()] = scale.strip()
        else:
            for_person = scales_by_role(value.strip())
    return for_person | by_role or None


def _to_rules(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> dict[str, Any]:
    from relylab.exclusions import rules_in_options

    return rules_in_options(values)


def trial_options(command: F) -> F:
    """Adds `file`, `slug`, and what `read_options` turns into those of `read_trials`."""
    return stacked(
        click.argument("file", required=False, type=click.Path(path_type=Path)),
        click.option("--study", "slug", metavar="SLUG", help="Use a study's trials, not a file."),
        source_option,
        click.option("--status", multiple=True, help="Keep only runs that stand so, as completed."),
        click.option(
            "--version", multiple=True, metavar="NAME-OR-NUMBER", help="Keep only this version."
        ),
        click.option(
            "--played-by",
            multiple=True,
            metavar="MODEL",
            help="Of the simulated runs, keep only this language model's, or with `bot` the bots'.",
        ),
        click.option(
            "--exclude",
            multiple=True,
            metavar="RULE[=LIMIT]",
            callback=_to_rules,
            help="Leave people out, and count them: incomplete, failed_checks_over=N, "
            "median_seconds_under=S, focus_losses_over=N, or a quality flag: "
            "failed_comprehension, speeding, straight_lining, away, copied, pasted or automated. "
            "Or by a column: answers.COLUMN=VALUE, answers.COLUMN.at_most=N.",
        ),
        click.option(
            "--keep-excluded",
            is_flag=True,
            default=None,
            help="Keep those whom the study's own rules exclude.",
        ),
        click.option(
            "--confidence-scale",
            multiple=True,
            metavar="[ROLE=]SCALE",
            callback=_to_scales,
            help="ordinal, probability, percent, LOW-HIGH, guess-to-certain:OPTIONS or "
            "class:LABEL. Without a role, it is the scale of the person's own confidence.",
        ),
        click.option(
            "--missing", multiple=True, metavar="TEXT", help="What stands for no value, as -99."
        ),
        table_options,
    )(command)


def report_options(command: F) -> F:
    """Adds `report` and `figures`."""
    return stacked(
        click.option(
            "--report",
            type=click.Path(dir_okay=False, path_type=Path),
            callback=_a_page,
            help="Also write the figures and tables to this one HTML file.",
        ),
        click.option(
            "--figures",
            type=click.Path(file_okay=False, path_type=Path),
            metavar="FOLDER",
            help="Also write each figure here as SVG, PDF and PNG, with its numbers as CSV.",
        ),
    )(command)


def _a_page(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    # `--report trials.csv`, with the arguments in the wrong order, must not replace the data.
    if path and path.suffix.lower() not in (".html", ".htm", ""):
        raise click.BadParameter(f"A report is an HTML file, so call it {path.stem}.html.")
    return path


def read_options(options: dict[str, Any]) -> dict[str, Any]:
    """Those that were given, under the library's names."""
    named = {"map" if name == "mapping" else name: value for name, value in options.items()}
    return {name: value for name, value in named.items() if value not in (None, (), {})}


def study_or_file(file: Path | None, slug: str | None) -> "Study | Path":
    if file and not slug:
        if not (file.suffix or file.exists()):
            raise UserError(f"There is no file '{file}'. For a study, write --study {file}.")
        return file
    if slug and not file:
        from config.startup import start_django

        start_django()
        from experiments.studies import find_study

        return find_study(slug)
    raise click.UsageError("Give either a FILE or --study SLUG.")


@contextmanager
def progress() -> Iterator["OnProgress"]:
    from rich.console import Console
    from rich.markup import escape

    with Console(stderr=True).status("Reading") as status:
        yield lambda share, doing: status.update(f"{escape(doing)} ({share:.0%})")


def save_report(document: "Report", page: Path | None, figures: Path | None) -> None:
    if page:
        with progress() as on_progress:
            document.save(page, on_progress)
        click.echo(f"Wrote the report to {page}.", err=True)
    if figures:
        document.save_figures(figures)
        click.echo(f"Wrote the figures and their numbers to {figures}.", err=True)
