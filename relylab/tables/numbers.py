"""Numbers and probabilities, from a column of text. Empty cells and `NA` become NaN."""

import math
import re

import numpy as np
import pandas as pd

from relylab.errors import UserError
from relylab.tables.table import Table

MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".", "-", "--", "–", "—"]
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
GROUPED_BY_COMMAS = r"[+-]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?"
GROUPED_BY_POINTS = r"[+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?"
GROUPED_BY_SPACES = "[+-]?[1-9][0-9]{0,2}(?:[ '’\xa0\u202f][0-9]{3})+(?:[.,][0-9]*)?"
EITHER_WAY = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
LONGEST_RATING_SCALE = 11


class LooksLikeRatings(UserError):
    pass


def parse_numbers(cells: "pd.Series[str]", table: Table | None = None) -> "pd.Series[float]":
    """A column's numbers. Give the `table` it came from, so that a message can name the place.

    >>> parse_numbers(pd.Series(["1,5", "-2", "1.234,5", "NA"])).tolist()
    [1.5, -2.0, 1234.5, nan]
    """
    return _numbers(cells, cells, table)


def parse_number(cell: str) -> float | None:
    """One cell's number, where its column isn't at hand. An empty cell or `NA` is None.

    >>> [parse_number(cell) for cell in ["0,125", "−2", "1.234,5", "1,234.5", "12 500", "NA"]]
    [0.125, -2.0, 1234.5, 1234.5, 12500.0, None]
    """
    text = cell.strip().replace("−", "-")
    if text.lower() in MISSING:
        return None
    if re.fullmatch(EITHER_WAY, text):
        if "," in text:
            raise UserError(
                f"{cell!r} could have a decimal comma or a thousands mark. Write it with a "
                "decimal point and no thousands marks."
            )
    elif re.fullmatch(GROUPED_BY_COMMAS, text):
        text = text.replace(",", "")
    elif re.fullmatch(GROUPED_BY_POINTS, text):
        text = text.replace(".", "")
    elif re.fullmatch(GROUPED_BY_SPACES, text):
        text = re.sub(r"[^0-9.,+-]", "", text)
    text = text.replace(",", ".")
    if not (re.fullmatch(NUMBER, text) and math.isfinite(float(text))):
        raise UserError(f"{cell[:40]!r} isn't a number. Write it in digits, without a unit.")
    return float(text)


def parse_probabilities(
    cells: "pd.Series[str]",
    table: Table | None = None,
    *,
    scale: tuple[float, float] | None = None,
    remedy: str = "Write them from 0 to 1, or with a % sign.",
) -> "pd.Series[float]":
    """A column's probabilities, from 0 to 1, whether written so or as percentages.

    `scale` gives the numbers that stand for 0 and 1. Without it, a column that looks like
    ratings is refused, and `remedy` tells the user how to give the scale.

    >>> parse_probabilities(pd.Series(["85", "85%", "7,5"])).tolist()
    [0.85, 0.85, 0.075]
    >>> parse_probabilities(pd.Series(["1", "4", "7"]), scale=(1, 7)).tolist()
    [0.0, 0.5, 1.0]
    """
    signed = cells.str.endswith("%")
    numbers = _numbers(cells.str.removesuffix("%").str.strip(), cells, table)
    bare = numbers[~signed].dropna()
    if scale:
        converted = (bare - scale[0]) / (scale[1] - scale[0])
        cause = f"is outside the scale of {scale[0]:g} to {scale[1]:g}"
    else:
        converted = _on_evident_scale(bare, cells, table, remedy)
        cause = "isn't a probability (0 to 1) or a percentage like the rest of its column"
    probabilities = (numbers / 100).where(signed, converted)
    outside = probabilities.notna() & ~probabilities.between(0, 1)
    _refuse(cells[outside], table, cause, remedy)
    return probabilities.round(15)  # 8.2 / 100 would otherwise differ from 0.082


def _on_evident_scale(
    numbers: "pd.Series[float]", cells: "pd.Series[str]", table: Table | None, remedy: str
) -> "pd.Series[float]":
    fractions = numbers.between(0, 1, inclusive="neither")
    small = numbers.between(1, LONGEST_RATING_SCALE, inclusive="right")
    large = numbers > LONGEST_RATING_SCALE
    if not large.any():
        if small.sum() > fractions.sum():
            raise LooksLikeRatings(
                f"{_column(cells, table)} runs from {numbers.min():g} to {numbers.max():g}, "
                f"which looks like a rating scale, not probabilities or percentages. {remedy}"
            )
        return numbers
    # Percentages that reach below 1 pass through the small numbers on their way.
    if not fractions.any() or fractions.sum() <= small.sum():
        if table and numbers.max() <= 50:
            table.notes.append(
                f"{_column(cells, table)} is read as percentages, though it reaches only "
                f"{numbers.max():g}. If that is wrong: {remedy}"
            )
        return numbers / 100
    if table:
        table.notes.append(
            f"{_column(cells, table)} mixes numbers up to 1, read as probabilities, with "
            "larger ones, read as percentages."
        )
    return numbers.mask(large, numbers / 100)


def _numbers(
    text: "pd.Series[str]", cells: "pd.Series[str]", table: Table | None
) -> "pd.Series[float]":
    """Reads `text`; a message quotes the `cells` that it was made from."""
    text = text.astype("str").str.strip()
    text = text[~text.str.lower().isin(MISSING) & text.notna()]
    if not text.str.fullmatch(NUMBER).all():
        text = _with_decimal_points(_in_ascii(text), table)
    elif table and table.separator == ";":
        _note_doubtful_points(text, table)
    readable = text.where(text.str.fullmatch(NUMBER))
    numbers = readable.astype("float64[pyarrow]").astype("float64")
    bad = numbers.index[~np.isfinite(numbers)]
    _refuse(cells[bad], table, "isn't a number", "Correct these cells, or leave them empty.")
    return numbers.reindex(cells.index)


def _in_ascii(text: "pd.Series[str]") -> "pd.Series[str]":
    """Without the typeset minus, and the full-width digits of East Asian keyboards."""
    wide = text[text.str.contains("[\uff10-\uff19]")]
    return text.mask(text.index.isin(wide.index), wide.str.normalize("NFKC")).str.replace("−", "-")


def _note_doubtful_points(text: "pd.Series[str]", table: Table) -> None:
    """Where files are saved with semicolons, `250.000` is often a quarter of a million."""
    pointed = text[text.str.contains(".", regex=False)]
    if not pointed.empty and pointed.str.fullmatch(EITHER_WAY).all():
        table.notes.append(
            f"{_column(text, table)} has numbers such as {pointed.iloc[0]}, whose point is read "
            "as a decimal point. If it marks thousands, remove it."
        )


def _with_decimal_points(text: "pd.Series[str]", table: Table | None) -> "pd.Series[str]":
    """Removes thousands marks and turns decimal commas into points.

    `1,234` and `1.234` can be read either way, so the rest of the column decides.
    """
    text = text.mask(
        text.str.fullmatch(GROUPED_BY_SPACES), text.str.replace(r"[^0-9.,+-]", "", regex=True)
    )
    unclear = text.str.fullmatch(EITHER_WAY)
    by_commas = text.str.fullmatch(GROUPED_BY_COMMAS) & ~unclear
    by_points = text.str.fullmatch(GROUPED_BY_POINTS) & ~unclear
    plain = text[~(unclear | by_commas | by_points)]
    point_is_decimal = by_commas.any() or plain.str.contains(r"\.[0-9]").any()
    comma_is_decimal = by_points.any() or plain.str.contains(",[0-9]").any()

    with_comma = unclear & text.str.contains(",")
    if point_is_decimal and not comma_is_decimal:
        by_commas |= with_comma
    elif comma_is_decimal and not point_is_decimal:
        by_points |= unclear & ~with_comma
    else:
        _refuse(
            text[with_comma],
            table,
            "could have a decimal comma or a thousands mark",
            "Write these numbers with a decimal point and no thousands marks.",
        )
    text = text.mask(by_commas, text.str.replace(",", ""))
    return text.mask(by_points, text.str.replace(".", "")).str.replace(",", ".")


def _refuse(bad: "pd.Series[str]", table: Table | None, cause: str, remedy: str) -> None:
    if bad.empty:
        return
    unit = table.unit if table else "row"
    raise UserError(
        f"{_column(bad, table)} has cells that can't be read. {remedy}",
        [f"{unit} {number}: {bad.name} {cell[:40]!r} {cause}." for number, cell in bad.items()],
    )


def _column(cells: "pd.Series[str]", table: Table | None) -> str:
    return f"{table.name}: the column '{cells.name}'" if table else f"The column '{cells.name}'"
