"""Turn confidence, on whatever scale it was asked, into the probability of being right."""

import re
from collections.abc import Mapping

import pandas as pd

from relylab.errors import UserError, suggest
from relylab.tables import Table, parse_numbers, parse_probabilities
from relylab.trials.labels import label
from relylab.trials.roles import CONFIDENCES

OWN_CONFIDENCES = ("initial_confidence", "final_confidence")
RANGES = {"probability": (0.0, 1.0), "percent": (0.0, 100.0)}
RANGE = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?)(?:-|\.\.)(-?[0-9]+(?:\.[0-9]+)?)")
SCALES = "probability, percent, ordinal, LOW-HIGH, guess-to-certain:OPTIONS or class:LABEL"


def scales_by_role(declared: str | Mapping[str, str] | None) -> dict[str, str]:
    """A scale that names no role is that of the person's initial and final confidence."""
    if isinstance(declared, str):
        return dict.fromkeys(OWN_CONFIDENCES, declared)
    for role in declared or {}:
        if role not in CONFIDENCES:
            raise UserError(
                f"--confidence-scale: '{role}' isn't a confidence. {suggest(role, CONFIDENCES)}"
            )
    return dict(declared or {})


def parse_confidence(
    cells: "pd.Series[str]", role: str, scale: str | None, answers: pd.Series | None, table: Table
) -> "pd.Series[float]":
    """The probability that each of the `answers` is right, by any scale but the ordinal."""
    option = "--confidence-scale " + ("" if role in OWN_CONFIDENCES else f"{role}=")
    remedy = (
        f"For ratings, add {option}ordinal, which gives AUROC but no ECE or Brier score. If "
        f"the scale's ends mean 0% and 100%, give them, as in {option}0-10."
    )
    if scale is None:
        probabilities = parse_probabilities(cells, table, remedy=remedy)
        if 0 < (highest := probabilities.max()) < 0.5:
            table.notes.append(
                f"The column '{cells.name}', read as probabilities, never exceeds {highest:.0%}. "
                + remedy
            )
        return probabilities
    if ends := _ends(scale):
        return parse_probabilities(cells, table, scale=ends, remedy=remedy)

    kind, _, detail = scale.partition(":")
    remedy = "Write them from 0 to 1, or as percentages."
    if kind == "guess-to-certain" and detail.isdecimal() and int(detail) > 1:
        chance = 1 / int(detail)
        return chance + (1 - chance) * parse_probabilities(cells, table, remedy=remedy)
    if kind == "class" and detail:
        chose_it = _chose(detail, answers, role, table)
        of_class = parse_probabilities(cells, table, remedy=remedy)
        return of_class.where(chose_it == 1, (1 - of_class).where(chose_it == 0))
    raise UserError(f"--confidence-scale: '{scale}' isn't a scale. Choose from {SCALES}.")


def parse_ratings(cells: "pd.Series[str]", table: Table) -> "pd.Series[float]":
    return parse_numbers(cells.str.removesuffix("%"), table)


def rating_column(role: str) -> str:
    """Where a confidence's ordinal ratings are kept, apart from its probabilities.

    >>> rating_column("initial_confidence")
    'initial_rating'
    """
    return f"{role.partition('_')[0]}_rating"


def _ends(scale: str) -> tuple[float, float] | None:
    if (match := RANGE.fullmatch(scale)) and float(match[1]) != float(match[2]):
        return float(match[1]), float(match[2])
    return RANGES.get(scale)


def _chose(name: str, answers: pd.Series | None, role: str, table: Table) -> "pd.Series[float]":
    problem = f"{table.name}: {role} can't be the probability of '{name}'"
    if answers is None:
        raise UserError(f"{problem} without its answers. Add --map {CONFIDENCES[role]}=COLUMN.")
    labels = list(answers.cat.categories)
    if label(name) not in labels:
        raise UserError(f"{problem}, since no answer is that. {suggest(label(name), labels)}")
    if len(labels) > 2:
        raise UserError(
            f"{problem}: with {len(labels)} different answers, that doesn't tell how likely the "
            "one given is. Supply that probability instead."
        )
    return (answers == label(name)).astype(float).where(answers.notna())
