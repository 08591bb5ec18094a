"""The page that goes with an export: what it is, how many rows it has, what each column means."""

from django.utils import timezone

from analysis.players import PLAYED_BY
from analysis.tables import Table
from experiments.declare import Column
from participants.models import Source

TYPE_NAMES = {str: "text", bool: "true or false", int: "whole number", float: "number"}
ROW_IS = {
    "trials": "finished trial",
    "participants": "run",
    "events": "action",
    "items": "item of each version's banks",
    "review": "trial with a typed answer that nearly matched",
    "messages": "message to a live assistant, with its reply",
    "rounds": "round of a game that a participant played live",
    "moves": "move in such a round, by any player",
    "consensus": "item of the expert panel's bank",
    "labels": "item of the expert panel's bank",
}
BY_A_MODEL = "**These data are simulated.** `played_by` names the model or bot of each run."
NOT_REAL: dict[str, str] = {
    Source.SIMULATED: "**These data are simulated.** Bots made them, not people.",
    Source.PREVIEW: "**These data are from previews,** not from participants.",
}
GUARD = """\
So that no spreadsheet runs it as a formula, text that starts with `=`, `+`, `-`, `@` (or a
full-width form of one), a tab, a line break or NUL has an apostrophe put before it. So has text
in which only apostrophes come before such a character. Numbers are left alone. R and pandas keep
the apostrophe: to undo it, remove the first character of each cell that starts with apostrophes
and then one of those characters. `--no-formula-guard` exports without it, and xlsx and Parquet
files never have it."""


def codebook(table: Table, *, file_name: str, rows: int, guarded: bool) -> str:
    study = table.study
    lines = [f"# Codebook for {one_line(file_name)}", ""]
    if warning := warning_for(table):
        lines += [warning, ""]
    lines += [
        f"- Study: {one_line(study.title)} (`{study.slug}`)",
        f"- Versions: {', '.join(map(str, table.versions)) or 'none'}",
        f"- Rows: {rows}, besides the header; one for each {ROW_IS[table.name]}",
        f"- Source: {table.source}",
        f"- Exported: {timezone.now():%Y-%m-%d %H:%M} UTC",
        "",
        "An empty cell has no value. Runs that were not completed are included.",
        "",
    ]
    if guarded:
        lines += [GUARD, ""]
    lines += ["| Column | Type | Meaning |", "|---|---|---|"]
    for column in table.columns:
        name, kind = column.name, TYPE_NAMES[column.type]
        lines.append(f"| `{one_line(name)}` | {kind} | {one_line(meaning(column))} |")
    return "\n".join(lines) + "\n"


def warning_for(table: Table) -> str | None:
    return BY_A_MODEL if PLAYED_BY in table.columns else NOT_REAL.get(table.source)


def meaning(column: Column) -> str:
    values = f" One of: {', '.join(column.values)}." if column.values else ""
    return column.description + values


def one_line(text: str) -> str:
    """Text that can stand in a cell of a Markdown table."""
    return " ".join(text.split()).replace("|", r"\|").replace("<", r"\<")
