"""Tell from a table's headers which columns are experts' labels, and which are probabilities."""

import re
from collections.abc import Sequence

from relylab.errors import UserError, suggest
from relylab.tables import Table
from relylab.trials.labels import label


def _header(word: str, *, number: str = "", joined: str = "") -> re.Pattern[str]:
    """The word, and then a name: after a separator, or in brackets."""
    bracketed = r"[_ ]*[(\[]\s*(?:(?:y|class|label)\s*=\s*)?(?P<inner>.+?)\s*[)\]]"
    separated = rf"(?:[_ .:-]\s*{joined})(?P<name>.+)"
    return re.compile(f"(?:{word})(?P<number>{number})(?:{bracketed}|{separated})", re.I | re.S)


# The second of each pair counts only in a table that has none of the first.
PROBABILITIES = [_header(word, number=r"\d*") for word in ("p", "pr|prob|proba|probability")]
EXPERTS = [_header(word, joined=r"|(?=\d)") for word in ("expert", "rater|reader|annotator|coder")]
NO_EXPERT = re.compile(
    r"\b(consensus|majority|plurality|(ground)?truth|adjudicat\w+|agreement|gold ?standard"
    r"|notes?|comments?|remarks?|confidence|certainty|seconds|time|date)\b"
    r"|^(gold|true|final|reference|correct|mean|average|mode|id|name|count)( label| answer)?$"
)


def expert_columns(table: Table, wanted: Sequence[str] | None) -> dict[str, str]:
    """By the expert's name. `wanted` has names or whole headers, and overrides every guess."""
    named = {column: name for column, _, name in _matching(table, EXPERTS)}
    if wanted is not None:
        columns = [_called(each, named, table) for each in wanted]
    else:
        others = [column for column in named if _is_no_expert(named[column])]
        columns = [column for column in named if column not in others]
        table.notes += [
            f"'{column}' was left out, since by its name it holds no one expert's labels. If it "
            "does, list the whole panel with --experts."
            for column in others
        ]
    experts: dict[str, str] = {}
    for column in columns:
        _claim(experts, named.get(column, column), column, table)
    if len(experts) < 2:
        found = f"only one expert, '{columns[0]}'" if experts else "no experts"
        raise UserError(
            f"{table.name} has {found}. A panel needs two or more, each with a column of labels "
            f"called expert_NAME, such as expert_1, or listed with --experts. {listed(table)}"
        )
    return experts


def probability_columns(table: Table) -> dict[str, dict[str, str]]:
    """By the classifier's number, if any, and then by class."""
    classifiers: dict[str, dict[str, str]] = {}
    for column, number, name in _matching(table, PROBABILITIES):
        _claim(classifiers.setdefault(number, {}), name, column, table)
    if {"", "1"} <= classifiers.keys():
        raise UserError(f"{table.name} has both p_ and p1_ columns. Give one set another number.")
    return classifiers


def listed(table: Table) -> str:
    more = ", ..." if len(table.columns) > 40 else "."
    return f"Its columns are: {', '.join(table.columns[:40])}{more}"


def _matching(table: Table, patterns: Sequence[re.Pattern[str]]) -> list[tuple[str, str, str]]:
    """Each column, with its number and name, by the first pattern that fits any."""
    for pattern in patterns:
        if found := [
            (column, match["number"], match["inner"] or match["name"])
            for column in table.columns
            if (match := pattern.fullmatch(column.strip()))
        ]:
            return found
    return []


def _is_no_expert(name: str) -> bool:
    return bool(NO_EXPERT.search(re.sub(r"[\W_]+", " ", name.casefold())))


def _called(wanted: str, named: dict[str, str], table: Table) -> str:
    known = {label(column): column for column in table.columns}
    known |= {label(name): column for column, name in named.items()}
    if wanted in named:
        return wanted
    if label(wanted) not in known:
        raise UserError(
            f"--experts: {table.name} has no column '{wanted}'. {suggest(wanted, table.columns)}"
        )
    return known[label(wanted)]


def _claim(columns: dict[str, str], name: str, column: str, table: Table) -> None:
    for other in columns:
        if columns[other] == column:
            raise UserError(f"--experts names '{column}' twice. List each expert once.")
        if label(other) == label(name):
            raise UserError(
                f"{table.name}: the columns '{columns[other]}' and '{column}' both stand for "
                f"'{name}'. Rename or remove one."
            )
    columns[name] = column
