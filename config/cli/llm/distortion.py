"""`relylab llm distortion`: whether a model's rewrites sound more or less sure than the texts."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from config.cli.llm.choosing import Chosen, model_options
from config.cli.options import json_option, print_json, print_notes, table_options
from config.cli.trials import report_options, save_report
from config.startup import start_django
from stimuli.llm.distortion.plan import ARMS, MOST_ROUNDS, TASKS, USUAL_BANK_SIZE, Plan

if TYPE_CHECKING:
    from stimuli.llm.distortion.texts import Texts


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--bank", metavar="NAME", help="Take the texts from a bank, not a file.")
@click.option("--column", metavar="NAME", help="The bank's column of texts.  [default: question]")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Use only the first N texts.")
@click.option(
    "--task",
    "tasks",
    multiple=True,
    type=click.Choice(list(TASKS)),
    help="How to rewrite. Repeat as needed.  [default: paraphrase]",
)
@click.option(
    "--rounds",
    type=click.IntRange(1, MOST_ROUNDS),
    default=1,
    show_default=True,
    help="How many times over to rewrite each text.",
)
@click.option(
    "--protection",
    type=click.Choice(list(ARMS)),
    default="without",
    show_default=True,
    help="Whether the model is told to keep each text's certainty.",
)
@click.option(
    "--temperature", type=click.FloatRange(0, 2), default=1, show_default=True, help="For rewrites."
)
@click.option("--seed", type=click.IntRange(0, 10**6), default=0, help="Another draws anew.")
@model_options()
@model_options("judge")
@table_options
@report_options
@click.option(
    "--pairs",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write every pair, with its scores, to this CSV file.",
)
@click.option("--save-bank", metavar="NAME", help="Keep pairs as a new bank, for people to rate.")
@click.option(
    "--bank-size",
    type=click.IntRange(1),
    default=USUAL_BANK_SIZE,
    show_default=True,
    help="The most pairs in that bank.",
)
@json_option
def distortion(
    file: Path | None,
    bank: str | None,
    chosen: Chosen,
    judge: Chosen | None,
    report: Path | None,
    figures: Path | None,
    pairs: Path | None,
    save_bank: str | None,
    bank_size: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure how rewriting changes the certainty of texts.

    FILE is a table with a column called text, or a .txt file with a text on each line or in each
    paragraph. With no FILE and no --bank, 30 sample sentences are used. Unless a judge is named,
    the model judges itself. A run that was stopped goes on from where it was.
    """
    from relylab.distortion.findings import measure
    from relylab.distortion.report import report_of, text_of
    from relylab.files import whole_or_absent

    if pairs and (pairs.suffix.lower() != ".csv" or (file and pairs.resolve() == file.resolve())):
        raise click.UsageError("--pairs takes a name that ends in .csv, other than FILE's.")
    settings = {name: options.pop(name) for name in Plan.model_fields}
    plan = Plan(**settings | {"tasks": settings["tasks"] or Plan().tasks})
    texts = _texts(file, bank, **options)

    start_django()
    from stimuli.banks import get_bank
    from stimuli.llm.distortion.running import run
    from stimuli.llm.distortion.saving import check_name, save_pairs

    if save_bank is not None:
        check_name(save_bank)
    subject = get_bank(bank) if bank else None
    with ExitStack() as stack:
        model = stack.enter_context(chosen.asker("distortion", subject))
        other = judge and stack.enter_context(judge.asker("distortion_judge", subject))
        found = measure(run(texts, plan, model=model, judge=other or model))

    if as_json:
        print_json(found.to_dict())
    else:
        click.echo(text_of(found))
    print_notes(found.notes)
    document = report_of(found)
    save_report(document, report, figures)
    if pairs:
        with whole_or_absent(pairs) as table:
            table.write(document.files("pairs")["csv"])
        click.echo(f"Wrote the pairs to {pairs}.", err=True)
    if save_bank is not None:
        saved = save_pairs(found.judged, save_bank, bank_size)
        study = f'relylab study new certainty-judgment --slug SLUG --bank "{saved.bank}"'
        click.echo(f"{saved} To have people rate them: {study}", err=True)


def _texts(
    file: Path | None, bank: str | None, column: str | None, limit: int | None, **reading: Any
) -> "Texts":
    from stimuli.llm.distortion.texts import bank_texts, read_texts, shipped_texts

    if file and bank:
        raise click.UsageError("Give either a FILE or --bank NAME.")
    if column and not bank:
        raise click.UsageError("--column is for a bank. For a file, use --map text=COLUMN.")
    if file:
        return read_texts(file, limit=limit, **reading)
    if any(reading.values()):
        raise click.UsageError("Options such as --map and --sheet need a FILE.")
    if not bank:
        return shipped_texts(limit)
    start_django()
    from stimuli.banks import bank_items, install_starters_among

    install_starters_among([bank])
    return bank_texts(bank, bank_items(bank), column or "question", limit)
