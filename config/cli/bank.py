"""`relylab bank`: import banks of items, and look at them."""

import textwrap
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

import click

from config.cli.options import (
    json_option,
    print_json,
    print_notes,
    progress_bar,
    source_option,
    table_options,
)
from config.startup import start_django
from relylab.errors import UserError
from stimuli.advisers import advisers_in
from stimuli.answers import AnswerStyle
from stimuli.items import Item
from stimuli.reading import parse_scale

ITEMS_SHOWN = 3
TOPICS_SHOWN = 10


@click.group()
def bank() -> None:
    """Import banks of questions, and look at them."""


def _to_scale(
    ctx: click.Context, param: click.Parameter, text: str | None
) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        return parse_scale(text)
    except UserError as error:
        raise click.BadParameter(str(error)) from None


@bank.command("import")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--name", required=True, help="What studies call this bank.")
@click.option("--description", default="", help="Where the questions and the advice come from.")
@click.option(
    "--question", metavar="TEXT", help="One question for every item, if the file has none."
)
@click.option(
    "--option",
    "options",
    metavar="[CODE=]TEXT",
    multiple=True,
    help="An option of every item, if the file has none. Repeat it for each. 1=Repaid says that "
    "the file's answer 1 means Repaid.",
)
@click.option(
    "--bars",
    metavar="COLUMN",
    multiple=True,
    help="A column of numbers that is one feature's bar in the AI's explanation. Repeat it for "
    'each, or name them all with a *, as in "shap_*".',
)
@click.option(
    "--bars-towards",
    metavar="OPTION",
    help="The option that positive bars point towards, by its code, text or letter. For SHAP that "
    "is usually the class coded 1.  [default: ai_answer]",
)
@click.option(
    "--images",
    type=click.Path(exists=True, path_type=Path),
    help="The folder or zip with the images, audio or video.  [default: beside the table]",
)
@click.option(
    "--answers-as",
    type=click.Choice([style.value for style in AnswerStyle]),
    callback=lambda ctx, param, value: value and AnswerStyle(value),
    help="How answers name an option, where the file leaves it unclear.",
)
@click.option(
    "--confidence-scale",
    metavar="LOW-HIGH",
    callback=_to_scale,
    help="The confidences that stand for 0% and 100%, such as 1-7.",
)
@click.option(
    "--no-answers",
    is_flag=True,
    help="The items have no right answers, as for an expert panel. A file with p_<class> columns "
    "and no answers needs no such flag.",
)
@table_options
def import_(file: Path, **how: Any) -> None:
    """Import FILE: a table, or a folder or zip with a table and its images.

    A bank of the same name is replaced. If any row is bad, nothing changes.
    """
    start_django()
    from stimuli.banks import import_bank

    imported = import_bank(file, **how)
    print_notes(imported.reading.notes)
    click.echo(imported)
    click.echo(imported.reading.describe_columns())


@bank.command()
@click.argument("slug")
@click.option("--name", required=True, help="What studies call this bank.")
@source_option
@json_option
def record(slug: str, name: str, source: str | None, as_json: bool) -> None:
    """Make a bank of recordings from a study's rounds of the token game.

    A later study can replay them as partners. A bank of recordings of the same name is replaced.
    """
    start_django()
    from analysis.recordings.making import record_bank
    from experiments.studies import find_study

    source = source or "live"
    with progress_bar("Reading the rounds") as on_progress:
        made = record_bank(find_study(slug), name=name, source=source, on_progress=on_progress)
    if as_json:
        counts = {"recordings": made.kinds, "left_out": made.left_out}
        print_json({"name": made.bank.name, "source": source, **counts})
    else:
        click.echo("\n".join(made.sentences()))


@bank.command()
@click.argument("name")
@json_option
def show(name: str, as_json: bool) -> None:
    """Summarise a bank, or print all of it as JSON."""
    start_django()
    from core import audit
    from stimuli.banks import bank_items, get_bank

    found = get_bank(name)
    description, items = found.description, bank_items(name)
    if as_json:
        audit.record(None, audit.EXPORT, found, "Printed all its items.")
        dumped = [item.model_dump() for item in items]
        print_json({"name": name, "description": description, "items": dumped})
        return
    click.echo(f"{name}\n{textwrap.fill(description, 88)}\n")
    click.echo("\n".join(_summary(items)))
    for item in items[:ITEMS_SHOWN]:
        click.echo(f"\n{_item_text(item)}")
    if len(items) > ITEMS_SHOWN:
        click.echo(f"\n... and {len(items) - ITEMS_SHOWN:,} more. --json prints them all.")


@bank.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the banks, with their sizes."""
    start_django()
    from stimuli.banks import banks_with_counts

    banks = banks_with_counts()
    if as_json:
        print_json(
            [{"name": b.name, "items": b.item_count, "description": b.description} for b in banks]
        )
        return
    if not banks:
        click.echo("There are no banks yet. Add one with: relylab bank import FILE --name NAME")
    width = max((len(b.name) for b in banks), default=0)
    for b in banks:
        about = textwrap.shorten(b.description, 60, placeholder=" ...")
        click.echo(f"{b.name:{width}}  {b.item_count:7,} items  {about}")


def _summary(items: list[Item]) -> list[str]:
    lines = [f"Items: {len(items):,}"]
    if topics := Counter(item.topic for item in items if item.topic):
        named = [f"{topic} ({count:,})" for topic, count in topics.most_common(TOPICS_SHOWN)]
        more = f" and {len(topics) - TOPICS_SHOWN} more" if len(topics) > TOPICS_SHOWN else ""
        lines.append(textwrap.fill(f"Topics: {', '.join(named)}{more}", 88, subsequent_indent="  "))
    if images := sum(item.image is not None for item in items):
        lines.append(f"With an image: {images:,}")
    if clips := sum(item.clip is not None for item in items):
        lines.append(f"With audio or video: {clips:,}")
    if right := [i.ai_answer == i.answer for i in items if i.ai_answer and i.answer and i.options]:
        lines.append(f"AI's accuracy: {mean(right):.1%} ({sum(right):,} of {len(right):,})")
    if confidences := [item.ai_confidence for item in items if item.ai_confidence is not None]:
        lines.append(f"AI's mean confidence: {mean(confidences):.1%}")
    if advisers := advisers_in(items[0].extra):
        lines.append(f"Further advisers: {', '.join(advisers)}")
    return lines


def _item_text(item: Item) -> str:
    lines = [f"{item.id}: {item.question or ('(a clip)' if item.clip else '(an image)')}"]
    if image := item.column("image_file"):
        lines.append(f"  Image: {image}")
    lines += [f"  {key}. {text}" for key, text in item.options.items()]
    if item.answer:
        lines.append(f"  Answer: {item.answer}")
    if item.ai_answer:
        sure = "" if item.ai_confidence is None else f", {item.ai_confidence:.0%} confident"
        lines.append(f"  AI: {item.ai_answer}{sure}")
    return "\n".join(lines)
