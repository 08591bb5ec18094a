"""The roles that a bank's columns can play, and the names that people give them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from string import ascii_uppercase

from relylab.errors import UserError
from relylab.tables import Table, match_roles, plain_name
from stimuli.bar_columns import BARS, holds_numbers, proposed_bar_columns
from stimuli.clips import clip_columns
from stimuli.explanations.names import KINDS
from stimuli.unanswered import NO_ANSWERS, class_columns

ROLES = {
    "id": ["item id", "question id", "qid"],
    "topic": ["subject", "category"],
    "question": ["question text", "prompt", "stem"],
    "options": ["choices"],
    "answer": ["correct answer", "right answer", "correct option", "answer key", "truth"],
    "ai_answer": ["model answer", "ai prediction", "advice"],
    "ai_confidence": ["model confidence", "ai conf", "advice confidence"],
    "explanation": ["ai explanation", "model explanation"],
    "image": ["image file", "image path", "picture"],
    "image_alt": ["alt", "alt text", "image description"],
}
EXPLANATION_ROLES = [f"explanation_{kind}" for kind in KINDS]
"""Only ever mapped. The column stays an extra one, under the role's name."""
# In a bank of questions, these could be anything. In a table of cases, they can't.
CASE_NAMES = {
    "answer": ["label", "true label", "ground truth", "outcome", "target", "actual", "y true"],
    "ai_answer": ["prediction", "predicted", "predicted label", "model prediction", "y pred"],
    "ai_confidence": ["confidence", "prediction confidence"],
}
# Too loose to act on, as `correct` may say whether the AI was, but worth suggesting.
HINTS = {
    "question": r"\b(questions?|text|item|problem|stimulus)\b",
    "answer": r"^(?!(ai|model)\b).*\b(answers?|correct|right|true|key|solution|target|label)\b",
    "ai_answer": r"^(ai|llm|gpt|chatgpt)\b(?! (low|high|correct)$)",
}
CASES_REMEDY = (
    " If each row is a case, such as a loan, ask one question of them all with --question, and "
    "give each of their options with --option."
)
OPTION_WORDS = ["option", "choice", "answer", "opt"]
OPTION_KEYS = list(ascii_uppercase)


def match_columns(
    table: Table,
    mapping: Mapping[str, str],
    *,
    question: bool = False,
    options: bool = False,
    no_answers: bool = False,
) -> dict[str, str]:
    """The column for each role that has one. Each option's letter is a role.

    `question` and `options` say that those were given once, for the whole bank.
    """
    mapping = {**mapping, "answer": ""} if no_answers else mapping
    mapped = set(map(plain_name, mapping))
    renames: dict[str, list[str]] = {r: [] for r in EXPLANATION_ROLES if plain_name(r) in mapped}
    try:
        roles = ROLES | renames | _option_roles(table, mapping)
        columns = match_roles(table.columns, roles, mapping)
    except UserError as error:
        raise UserError(f"{table.name}: {error}") from None
    if question or options:
        columns |= _case_columns(table, columns, settled=mapping)
    _refuse_rivals(table, columns, ["question"] * question + ["options", "A"] * options)

    if BARS in columns and holds_numbers(table, columns[BARS]):
        raise UserError(
            f"{table.name}: '{columns[BARS]}' holds one number for each item. To make bars of such "
            f'columns, use --bars "{proposed_bar_columns(table)[0] or columns[BARS]}" in place of '
            "--map."
        )

    missing = [] if question or poses_questions(table, columns) else ["question"]
    missing += (
        [] if "answer" in columns or no_answers or is_for_a_panel(table, columns) else ["answer"]
    )
    if missing:
        raise UserError(
            f"{table.name} has no column for the {' or the '.join(missing)}. Its columns are: "
            f"{', '.join(table.columns[:40])}. {mapping_remedy(missing[0], table, columns)}"
            + (CASES_REMEDY if "question" in missing else f" {NO_ANSWERS}")
        )
    if "options" in columns and "A" in columns:
        raise UserError(
            f"{table.name} has options both in '{columns['options']}' and in '{columns['A']}'. "
            "Leave one out, with --map options= or --map A=."
        )
    return columns


def is_for_a_panel(table: Table, columns: Mapping[str, str]) -> bool:
    """Whether it has a classifier's probabilities, and nothing that could be a right answer."""
    classes = class_columns(table.columns)
    rivals = {**columns, **{column: column for column in classes}}
    return bool(classes) and "answer" not in columns and not likely_column("answer", table, rivals)


def poses_questions(table: Table, roles: Iterable[str]) -> bool:
    """Whether its rows bring something to answer: a question, an image, or audio or video."""
    return bool({"question", "image"}.intersection(roles) or clip_columns(table.columns))


def evident_columns(table: Table) -> dict[str, str]:
    """As much as the columns' names settle. A role that two of them claim is left open."""
    columns: dict[str, str] = {}
    for role, names in (ROLES | _option_roles(table, {})).items():
        with suppress(UserError):
            columns |= match_roles(table.columns, {role: names})
    return columns if poses_questions(table, columns) else columns | _case_columns(table, columns)


def exact_mapping(columns: Mapping[str, str]) -> dict[str, str]:
    """A mapping under which these columns have their roles, and no other column gets one."""
    next_option = [key for key in OPTION_KEYS if key not in columns][:1]
    return dict.fromkeys([*ROLES, *next_option], "") | dict(columns)


def likely_column(role: str, table: Table, columns: Mapping[str, str]) -> str | None:
    """The first column without a role whose name hints at this one."""
    for column in table.columns:
        words = re.sub(r"[\W_]+", " ", column.casefold()).strip()
        if column not in columns.values() and re.search(HINTS[role], words):
            return column
    return None


def mapping_remedy(role: str, table: Table, columns: Mapping[str, str]) -> str:
    if column := likely_column(role, table, columns):
        return f"If it is '{column}', rename that to '{role}' or use --map \"{role}={column}\"."
    return f"Rename a column to '{role}', or say which it is with --map {role}=COLUMN."


def _refuse_rivals(table: Table, columns: Mapping[str, str], given_once: Iterable[str]) -> None:
    for role in filter(columns.__contains__, given_once):
        what = "question" if role == "question" else "options"
        raise UserError(
            f"{table.name} has a column for the {what}, '{columns[role]}', so the whole bank needs "
            f"none. Remove the bank's {what}, or set the column aside with --map {role}=."
        )
    extras = {plain_name(c): c for c in table.columns if c not in columns.values()}
    for role in filter(columns.__contains__, EXPLANATION_ROLES):
        if rival := extras.get(plain_name(role)):
            raise UserError(
                f"{table.name}: '{rival}' is the {role} already, so '{columns[role]}' can't be. "
                "Rename one of them in the file."
            )


def _case_columns(
    table: Table, columns: Mapping[str, str], settled: Iterable[str] = ()
) -> dict[str, str]:
    """For the roles that are still open, the columns that a table of cases would have."""
    free = [column for column in table.columns if column not in columns.values()]
    closed = {plain_name(role) for role in [*columns, *settled]}
    found: dict[str, str] = {}
    for role, names in CASE_NAMES.items():
        with suppress(UserError):  # two columns claim it
            found |= {} if plain_name(role) in closed else match_roles(free, {role: names})
    return found


def _option_roles(table: Table, mapping: Mapping[str, str]) -> dict[str, list[str]]:
    """A, B, C and so on until one is absent, so that a column called `n` or `x` is no option."""
    mapped = {plain_name(role): column for role, column in mapping.items()}
    names = {plain_name(column) for column in table.columns} | mapped.keys()
    first = 0 if any(f"{word}0" in names for word in OPTION_WORDS) else 1
    roles = {}
    for number, key in enumerate(OPTION_KEYS, start=first):
        roles[key] = [f"{word}{label}" for word in OPTION_WORDS for label in (key.lower(), number)]
        if names.isdisjoint([key.lower(), *roles[key]]) or mapped.get(key.lower()) == "":
            break
    return roles
