"""What a bank is allowed to hold, but seldom holds on purpose."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from relylab.tables import Table, plain_name
from stimuli.bar_columns import BARS, proposed_bar_columns
from stimuli.columns import ROLES, likely_column, mapping_remedy
from stimuli.explanations.names import KINDS, column_named, kind_of
from stimuli.rows import Row

SPREADSHEET_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"}


def likely_slips(
    rows: list[Row], table: Table, columns: Mapping[str, str], *, cases: bool
) -> Iterator[str]:
    """`cases` have the same options, so their AI is probably a classifier."""
    rated = any(row.confidence is not None for row in rows)
    if "ai_answer" not in columns and (rated or likely_column("ai_answer", table, columns)):
        remedy = mapping_remedy("ai_answer", table, columns)
        yield f"{table.name}: no column with the AI's answer was found. {remedy}"
    if "answer" not in columns:
        yield f"{table.name}: no item has a right answer, so only an expert panel can use them."
    yield from _near_misses(table, columns)
    pattern, weights = proposed_bar_columns(table, columns.values())
    if weights and plain_name(BARS) not in map(plain_name, [*columns, *table.columns]):
        yield (
            f"{table.name}: '{weights[0]}' and {len(weights) - 1:,} more like it are only extra "
            f'columns. To show them as bars, use --bars "{pattern}".'
        )
    advised = "ai_answer" in columns and (rated or any(row["ai_answer"] for row in rows))

    suspects = {
        "two options are the same": [
            len(set(r.shown_options.values())) < len(r.options) for r in rows
        ],
        "there are no options, so the question is an open one": [not r.options for r in rows],
        "a cell holds #NAME? or another spreadsheet error": [
            not SPREADSHEET_ERRORS.isdisjoint(r.cells.values()) for r in rows
        ],
        "a question or option is read as a plain number, without its cell's format. To keep "
        "that, type it as text": [
            any(r.formatted.get(role, "") is None for role in ["question", *r.options])
            for r in rows
        ],
        "the AI's answer is missing": [advised and not r["ai_answer"] for r in rows],
        "the AI's confidence is missing": [rated and r.confidence is None for r in rows],
        "the AI's confidence is under 50%, with two options. It should be the probability that "
        "the AI's own answer is right, and not that of one class": [
            cases and len(r.options) == 2 and r.confidence is not None and r.confidence < 0.5
            for r in rows
        ],
        "the image has no image_alt to describe it to a screen reader": [
            bool(r["image"]) and not r["image_alt"] for r in rows
        ],
    }
    for warning, flags in suspects.items():
        if numbers := [row.number for row, flag in zip(rows, flags, strict=True) if flag]:
            yield f"{table.name}, {table.places(numbers)}: {warning}."


def _near_misses(table: Table, columns: Mapping[str, str]) -> Iterator[str]:
    """A letter or two away from a name that means something."""
    unfilled = {plain_name(role): role for role in ROLES if role not in columns and len(role) > 5}
    for column in (each for each in table.columns if each not in columns.values()):
        heading = column_named(column)
        if heading is None:
            for name in get_close_matches(plain_name(column), unfilled, n=1, cutoff=0.88):
                role = unfilled[name]
                yield f"{table.name}: '{column}' is only an extra column. Is it meant as {role}?"
        elif kind_of(heading.name) == "text":
            for kind in get_close_matches(heading.name.split("_")[0], KINDS, n=1, cutoff=0.8):
                yield (
                    f"{table.name}: '{column}' would be shown as plain text. For {kind}, call it "
                    f"explanation_{kind}."
                )
