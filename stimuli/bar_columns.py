"""Columns of numbers, one for each feature, as a single explanation of bars."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from relylab.errors import UserError, suggest
from relylab.tables import Table, parse_numbers, plain_name
from stimuli.advisers import without_advice
from stimuli.explanations.bars import Bar, Bars, write_bars
from stimuli.items import as_label

BARS = "explanation_bars"
METHOD = re.compile(
    r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))"
    r"(?i:(?:shap(?:ley)?|lime|(?:feature[\W_]?)?(?:importance|contribution|attribution)s?)"
    r"(?:[\W_]?val(?:ue)?s?)?(?:[\W_](?:for|of)(?=[\W_]))?)(?![a-z])"
)
NO_FEATURE = re.compile(r"(base|baseline|expected|bias|intercept|sum|total)(values?)?|")


def proposed_bar_columns(table: Table, taken: Collection[str] = ()) -> tuple[str, list[str]]:
    """The largest set of columns that are named as `shap_age` is, and a pattern that finds them."""
    sets: dict[str, list[str]] = defaultdict(list)
    for column in table.columns:
        pattern, feature = _parts(column)
        if pattern and column not in taken and _is_feature(feature):
            sets[pattern.casefold()] += [column] if holds_numbers(table, column) else []
    columns: list[str] = max(sets.values(), key=len, default=[])
    return (_parts(columns[0])[0], columns) if len(columns) > 1 else ("", [])


def holds_numbers(table: Table, column: str) -> bool:
    """Whether most of its first cells are numbers. A stray word is refused by its row."""
    cells = [cell for cell in table.frame[column].head(200) if cell]
    return (
        sum(bool(re.fullmatch(r"[-−+]?[\d.,]+([eE][-+]?\d+)?", c)) for c in cells) > len(cells) / 2
    )


def columns_meant(table: Table, names: Iterable[str]) -> list[str]:
    """Each name is a column's, or has a * for any text. That passes over SHAP's base value."""
    meant = set()
    for name in names:
        if name in table.columns:
            found = [name]
        elif "*" in name:
            pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.I | re.S)
            found = [c for c in table.columns if pattern.fullmatch(c) and _is_feature(_parts(c)[1])]
        else:
            found = [c for c in table.columns if plain_name(c) == plain_name(name)]
        if not found:
            likely = proposed_bar_columns(table)[0]
            remedy = f'Try --bars "{likely}".' if likely else suggest(name, table.columns)
            raise UserError(f"{table.name} has no column '{name}' to make a bar of. {remedy}")
        meant.update(found)
    return [column for column in table.columns if column in meant]


def with_bars(table: Table, columns: Sequence[str]) -> Table:
    """The table with one column of bars in place of these."""
    others = [column for column in table.columns if column not in columns]
    if rival := next((c for c in others if plain_name(c) == plain_name(BARS)), None):
        raise UserError(
            f"{table.name}: '{rival}' is the {BARS} already, so '{columns[0]}' can't be. Rename "
            f"it in the file, for example to {BARS}_2."
        )
    labels = bar_labels(columns, without_advice(others))
    numbers = [parse_numbers(table.frame[column], table).tolist() for column in columns]
    cells = []
    for values in zip(*numbers, strict=True):
        bars = [Bar(*bar) for bar in zip(labels, values, strict=True) if not math.isnan(bar[1])]
        cells.append(write_bars(Bars(bars, None)) if bars else "")
    return replace(table, frame=table.frame[others].assign(**{BARS: cells}))


def bar_labels(columns: Sequence[str], features: Sequence[str]) -> list[str]:
    """Each is named as its feature's own column is, so that a profile's label carries over.

    >>> bar_labels(["SHAP_age", "SHAP_BP", "SHAP_in_work"], ["Age (yrs)", "Systolic BP"])
    ['Age (yrs)', 'Systolic BP', 'In work']
    """
    names = [_parts(column)[1] or column for column in columns]
    if names == list(columns):
        names = _without_shared_word(names)
    matches = [_feature_called(name, features) for name in names]
    labels = [
        # `income` is not `Log income` if that has a bar of its own.
        match if match and matches.count(match) == 1 else name
        for name, match in zip(names, matches, strict=True)
    ]
    return [
        as_label(label if labels.count(label) == 1 else column)
        for label, column in zip(labels, columns, strict=True)
    ]


def _parts(column: str) -> tuple[str, str]:
    """A pattern for its fellows, and its feature's name.

    >>> _parts("shap_age"), _parts("Age (SHAP value)"), _parts("shape")
    (('shap_*', 'age'), ('* (SHAP value)', 'Age'), ('', 'shape'))
    """
    methods = list(METHOD.finditer(column))
    # `Pension contribution SHAP` has two such words.
    if not (method := min(methods, key=lambda m: "shap" not in m[0].lower(), default=None)):
        return "", column
    before, after = column[: method.start()], column[method.end() :]
    if any(map(str.isalpha, after)) or not plain_name(before):
        feature = after.lstrip(" _.:-)]")
        feature = feature[1:-1] if feature[:1] + feature[-1:] in ("()", "[]") else feature
    else:
        feature = before.rstrip(" _.:-([")
        return f"*{column.removeprefix(feature)}", feature
    start, _, end = column.rpartition(feature) if feature else (column, "", "")
    return f"{start}*{end}", feature


def _is_feature(name: str) -> bool:
    return not NO_FEATURE.fullmatch(plain_name(name))


def _without_shared_word(names: list[str]) -> list[str]:
    """`w_age` and `w_income` are about age and income."""
    for shape in (
        r"(?P<shared>[^\W_]+)[\W_]+(?P<own>.+)",
        r"(?P<own>.+?)[\W_]+(?P<shared>[^\W_]+)",
    ):
        parts = [found for name in names if (found := re.fullmatch(shape, name))]
        if len(parts) == len(names) > 1 and len({each["shared"] for each in parts}) == 1:
            return [each["own"] for each in parts]
    return names


def _feature_called(name: str, features: Sequence[str]) -> str | None:
    """The column of that name, else of that name and a unit in brackets, else with its words."""
    wanted = plain_name(name)
    for fitting in (
        [c for c in features if plain_name(c) == wanted],
        [c for c in features if plain_name(re.sub(r"[(\[].*[)\]]", "", c)) == wanted],
        [c for c in features if _words(name) <= _words(c) and not METHOD.search(c)],
    ):
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    return None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))
