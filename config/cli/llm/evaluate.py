"""`relylab llm evaluate`: how well a model knows when it is right."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from pydantic import ValidationError

import relylab
from config.cli.llm.choosing import Chosen, model_options
from config.cli.options import json_option, print_json, print_notes, source_option, table_options
from config.cli.trials import read_options, report_options, save_report
from config.startup import start_django
from relylab.errors import UserError
from relylab.metacognition.evidence import METHODS, PROBES, Evidence, Method

if TYPE_CHECKING:
    from analysis.llm.plan import Plan
    from experiments.models import Study
    from stimuli.models import Bank

FILE = click.Path(dir_okay=False, path_type=Path)
FOR_THE_FILE = ("mapping", "encoding", "separator", "sheet", "header_row", "confidence_scale")


def _to_scale(ctx: click.Context, param: click.Parameter, text: str) -> tuple[int, int]:
    ends = re.fullmatch(r"([0-9]{1,4}) *[-–] *([0-9]{1,4})", text.strip())
    if not ends or int(ends[1]) >= int(ends[2]):
        raise click.BadParameter("Give two whole numbers, the lower first, such as 0-20.")
    return int(ends[1]), int(ends[2])


@click.command()
@click.option("--bank", "bank_name", required=True, metavar="NAME", help="The items to ask.")
@model_options()
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(METHODS),
    help="A way to get its confidence. Repeat it to compare several.  [default: all five]",
)
@click.option(
    "--probe",
    "probes",
    multiple=True,
    type=click.Choice(PROBES),
    help="A further test. Repeat as needed.  [default: all three, but none with --method]",
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Ask N items, drawn at random.")
@click.option("--shuffle", is_flag=True, help="Give each item's options an order of their own.")
@click.option("--seed", default=0, show_default=True, help="For --limit and --shuffle.")
@click.option(
    "--scale",
    default="0-100",
    show_default=True,
    metavar="LOW-HIGH",
    callback=_to_scale,
    help="That of a stated number.",
)
@click.option(
    "--samples",
    default=10,
    show_default=True,
    help="Further answers, for agreement.",
)
@click.option(
    "--penalty",
    default=1.0,
    show_default=True,
    help="What a wrong answer costs when it may pass. A right one pays 1.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="A column to show under each question.  [default: those that describe a bank's cases]",
)
@click.option(
    "--reply-tokens",
    type=int,
    help="Room for each reply, for a model that reasons first.",
)
@click.option(
    "--study",
    "slugs",
    multiple=True,
    metavar="SLUG",
    help="Compare with its participants.  [default: every study that uses the bank]",
)
@source_option
@click.option("--people", type=FILE, help="Compare with the people in this trial table instead.")
@table_options
@click.option("--confidence-scale", metavar="SCALE", help="That of those people, as for analyze.")
@click.option("--no-people", is_flag=True, help="Compare with nobody.")
@report_options
@click.option("--table", type=FILE, help="Also write a row for each item to this CSV file.")
@click.option(
    "--evidence", type=FILE, help="Also write what relylab.assess reads to this JSON file."
)
@click.option(
    "--recalibrate",
    type=click.Choice(METHODS),
    help="Add an adviser to the bank, with this method's confidence recalibrated.",
)
@click.option("--adviser", metavar="NAME", help="Its name.  [default: recalibrated_MODEL]")
@click.option("--replace", is_flag=True, help="Overwrite other advice under that name.")
@json_option
def evaluate(
    bank_name: str,
    chosen: Chosen,
    slugs: tuple[str, ...],
    source: str | None,
    people: Path | None,
    no_people: bool,
    report: Path | None,
    figures: Path | None,
    table: Path | None,
    evidence: Path | None,
    recalibrate: Method | None,
    adviser: str | None,
    replace: bool,
    as_json: bool,
    **how: Any,
) -> None:
    """Measure how well a model knows when it is right, beside people on the same items.

    One answer is fixed for each item, and every method's confidence is scored against it. The
    result is also kept in the admin, under the bank's Metacognition.
    """
    reading = read_options({name: how.pop(name) for name in FOR_THE_FILE})
    if sum(map(bool, [slugs or source, people, no_people])) > 1:
        raise click.UsageError("Give only one of --study (or --source), --people and --no-people.")
    if reading and not people:
        raise click.UsageError("--map and the other options for reading a file need --people FILE.")
    if (adviser or replace) and not recalibrate:
        raise click.UsageError("--adviser and --replace need --recalibrate METHOD.")
    _check_file(table, ".csv", people)
    _check_file(evidence, ".json", people)

    start_django()
    from analysis.llm import evaluating
    from analysis.llm.people import record_comparison
    from relylab.metacognition.assessment import assess
    from stimuli.banks import get_bank, install_starters_among

    install_starters_among([bank_name])
    # Whatever can be refused is refused before a token is spent.
    bank, plan, source = get_bank(bank_name), _plan(recalibrate, **how), source or "live"
    studies = [] if people or no_people else _studies(bank, slugs, source)
    trials = (
        relylab.read_trials(people, **reading) if people else _people(bank, plan, studies, source)
    )
    with chosen.asker("model_evaluation", bank) as asker:
        model = str(asker.inquiry.identity["model"])
        if recalibrate:
            adviser = evaluating.adviser_name(bank, model, adviser, replace=replace)
        evaluating.record_start(bank, model)
        evaluation, assessment = evaluating.evaluate_bank(bank, asker, plan)
    said = Evidence.model_validate(evaluation.evidence)
    assessment = assess(said, trials) if trials else assessment

    if as_json:
        print_json(assessment.to_dict())
    else:
        click.echo(assessment.text())
    print_notes([*(trials.notes if trials else []), *assessment.notes])
    if table:
        _write(table, "a row for each item", bytes(evaluation.table))
    if evidence:
        _write(evidence, "the evidence", said.model_dump_json().encode())
    if report or figures:
        save_report(assessment.report, report, figures)
        record_comparison(studies if trials else [], source, model)
    if recalibrate and adviser:
        stored = evaluating.save_adviser(evaluation, recalibrate, adviser, replace=replace)
        click.echo(stored, err=True)
        print_notes(list(evaluating.adviser_cautions(evaluation, recalibrate, stored)))


def _plan(
    recalibrate: Method | None,
    *,
    methods: tuple[Method, ...],
    probes: tuple[str, ...],
    columns: tuple[str, ...],
    **how: Any,
) -> "Plan":
    from analysis.llm.plan import Plan

    if recalibrate and recalibrate not in (methods or METHODS):
        raise click.UsageError(f"To recalibrate it, also give --method {recalibrate}.")
    wanted = {"methods": methods or METHODS, "probes": probes or (() if methods else PROBES)}
    try:
        return Plan.model_validate(how | wanted | {"columns": columns or None})
    except ValidationError as error:
        first = error.errors()[0]
        flag = f"--{first['loc'][0]}".replace("_", "-")
        raise click.BadParameter(f"{first['msg']}.", param_hint=flag) from None


def _studies(bank: "Bank", slugs: tuple[str, ...], source: str) -> list["Study"]:
    from analysis.llm.people import studies_using
    from experiments.studies import find_study

    using, named = studies_using(bank.name, source), [find_study(slug) for slug in slugs]
    for study in named:
        if study not in using:
            raise UserError(
                f"The study '{study}' has no {source} trials on the bank '{bank}'. "
                "Name another study, or another --source."
            )
    return [study for study in using if study in named or not named]


def _people(
    bank: "Bank", plan: "Plan", studies: list["Study"], source: str
) -> "relylab.Trials | None":
    from analysis.llm.evaluating import items_in
    from analysis.llm.people import people_of
    from analysis.llm.plan import marks_of

    if not studies:
        return None
    items = items_in(bank)
    columns = plan.settled(items).columns or []
    marks = marks_of(plan.chosen(items), columns)
    if not (trials := people_of(studies, source, bank=bank.name, marks=marks, columns=columns)):
        names = ", ".join(map(str, studies))
        print_notes([f"Nobody who counts in {names} answered these items as they now stand."])
    return trials


def _check_file(path: Path | None, ending: str, people: Path | None) -> None:
    if path and path.suffix.lower() != ending:
        raise click.UsageError(f"'{path}' has the wrong ending. Call it {path.stem}{ending}.")
    if path and people and path.resolve() == people.resolve():
        raise click.UsageError(f"'{path}' holds the people's trials. Write to another file.")


def _write(path: Path, what: str, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}. Choose another place.") from None
    click.echo(f"Wrote {what} to {path}.", err=True)
