"""`relylab fit`: fit a model to a file, or to a study's trials. Each model has a module here."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from config.cli import Commands
from config.cli.options import F, json_option, print_json, print_notes, stacked
from config.cli.trials import (
    read_options,
    report_options,
    save_report,
    study_or_file,
    trial_options,
)
from relylab import fits

if TYPE_CHECKING:
    from relylab import Fit


@click.group(cls=Commands, names=fits.MODELS, package=__name__)
def fit() -> None:
    """Fit a model of how people learn, know themselves or combine with an AI."""


def fit_options(command: F) -> F:
    """Adds what `run_fit` takes."""
    return stacked(trial_options, report_options, json_option)(command)


def run_fit(
    model: str,
    *,
    file: Path | None,
    slug: str | None,
    report: Path | None,
    figures: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Fits and shows. Options that the user left out get the library's defaults."""
    origin, options = study_or_file(file, slug), read_options(options)
    if isinstance(origin, Path):
        found = fits.fit(model, origin, **options)
    else:
        from analysis.results import study_data

        frame, options = study_data(origin, options)
        found = fits.fit(model, frame, **options)
    show_fit(found, report=report, figures=figures, as_json=as_json)


def show_fit(found: "Fit", *, report: Path | None, figures: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(found.to_dict())
    else:
        click.echo(found.text())
    print_notes(found.notes)
    save_report(found.report, report, figures)
