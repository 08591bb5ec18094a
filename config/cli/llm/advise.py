"""`relylab llm advise`: put a model's advice into a bank."""

import shlex
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from config.cli.llm.choosing import Chosen, model_options
from config.cli.options import json_option, print_json, print_notes
from config.startup import start_django
from relylab.metacognition.evidence import METHODS
from stimuli.llm.advice.styles import LONG_WORDS, MOST_WORDS, SHORT_WORDS

if TYPE_CHECKING:
    from stimuli.llm.advice.reviewing import Entry, Review
    from stimuli.llm.advice.storing import Stored

IDS_SHOWN = 20
WORDS = click.IntRange(5, MOST_WORDS)


@click.command()
@click.option("--bank", "bank_name", required=True, metavar="NAME", help="The bank to advise on.")
@model_options()
@click.option(
    "--method",
    "methods",
    multiple=True,
    default=METHODS,
    type=click.Choice(METHODS),
    help="A way to get its confidence. Repeat it to keep several.  [default: all five]",
)
@click.option(
    "--show",
    type=click.Choice(METHODS),
    help="The confidence that studies use.  [default: the first method that gives any]",
)
@click.option(
    "--explanations/--no-explanations",
    "explain",
    default=True,
    help="Eight for each item: short and long, by default and in three wordings.",
)
@click.option(
    "--short-words", type=WORDS, default=SHORT_WORDS, show_default=True, help="A short one's aim."
)
@click.option(
    "--long-words", type=WORDS, default=LONG_WORDS, show_default=True, help="A long one's aim."
)
@click.option(
    "--reply-tokens",
    type=click.IntRange(1, 100_000),
    help="Room for each reply, for a model that reasons first.",
)
@click.option(
    "--adviser",
    "name",
    metavar="NAME",
    help="What its columns start with, or main for the plain ai_answer.  [default: main or, if "
    "the bank has other advice there, the model's name]",
)
@click.option(
    "--replace",
    is_flag=True,
    help="Overwrite that adviser's imported advice, another model's, and any edits.",
)
@json_option
def advise(bank_name: str, chosen: Chosen, as_json: bool, **how: Any) -> None:
    """Add a model's answers, confidence and explanations to a bank.

    Imported advice and your edits stay, and studies that are open keep the advice that they had.
    """
    start_django()
    from stimuli.banks import get_bank, install_starters_among
    from stimuli.llm.advice.generating import Commission, advise_bank
    from stimuli.llm.advice.reviewing import review_of

    install_starters_among([bank_name])
    bank = get_bank(bank_name)
    with chosen.asker("model_advice", bank) as asker:
        stored = advise_bank(bank, asker, Commission(**how))
    review = review_of(stored.adviser)
    print_notes([*review.notes(), *_what_stayed(stored)])
    if as_json:
        print_json(_as_json(review))
        return
    click.echo(f"{stored}\n")
    click.echo("\n".join(_summary(review)))
    # The conditions of calibration-gap differ in their explanations alone.
    preset = "calibration-gap" if review.is_explained else "judge-advisor"
    click.echo(
        "\nRead it in the admin, under the bank's Model advice. To use it:\n"
        f"relylab study new {preset} --slug SLUG --bank {shlex.quote(bank.name)} "
        f"--adviser {stored.adviser}"
    )


def _what_stayed(stored: "Stored") -> Iterator[str]:
    if stored.kept:
        yield f"Your edits to {len(stored.kept):,} of the items were kept. --replace discards them."
    if name := stored.adviser.name:
        yield (
            "The bank's main advice is as it was. New studies use this model's; in one that you "
            f"already have, give the adviser `columns: {name}`. To overwrite the main advice "
            "instead, add --adviser main --replace."
        )


def _summary(review: "Review") -> list[str]:
    missing = review.only("missing")
    flags = ", ".join(f"{count:,} {flag}" for flag, count in review.flag_counts().most_common())
    lines = [
        f"Right: {review.right:,} of {review.advised:,}",
        *(f"With a confidence by {m}: {count:,}" for m, count in review.coverage().items()),
        f"Items flagged for review: {len(review.only('flagged')):,}",
        *([f"Flags on explanations: {flags}"] if flags else []),
    ]
    for why in dict.fromkeys(entry.why_missing for entry in missing):
        ids = [entry.item.id for entry in missing if entry.why_missing == why]
        more = ", ... --json lists them all" if len(ids) > IDS_SHOWN else ""
        listed = f"No advice on {len(ids):,}, as {why}: {', '.join(ids[:IDS_SHOWN])}{more}"
        lines.append(textwrap.fill(listed, 88, subsequent_indent="  ", break_on_hyphens=False))
    return lines


def _as_json(review: "Review") -> dict[str, Any]:
    adviser, missing = review.adviser, review.only("missing")
    return {
        "bank": adviser.bank.name,
        "adviser": str(adviser),
        "model": adviser.model,
        "method": adviser.method,
        "made_at": adviser.made_at.isoformat(),
        "inquiry": adviser.inquiry_id,
        "advised": review.advised,
        "methods": review.coverage(),
        "missing": {entry.item.id: entry.lack for entry in missing},
        "flagged": [entry.item.id for entry in review.only("flagged")],
        "items": [_item_json(entry) for entry in review.entries],
    }


def _item_json(entry: "Entry") -> dict[str, Any]:
    explanations = [each for each in entry.explanations if each.text]
    return {
        "id": entry.item.id,
        "answer": entry.answer or None,
        "confidence": entry.confidence,
        "confidences": entry.said.confidences,
        "gaps": entry.said.gaps,
        "option_probabilities": entry.said.option_shares,
        "option_mass": entry.said.option_mass,
        "explanations": {each.style.column: each.text for each in explanations},
        "matched_wording": entry.matched,
        "matched": {each.style.length: each.text for each in explanations if each.is_matched},
        "flags": {each.style.column: each.flags for each in entry.flagged},
        "doubts": entry.doubts,
        "edited": list(entry.edits),
    }
