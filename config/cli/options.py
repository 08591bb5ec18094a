"""Options and output that several commands share."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")

source_option = click.option(
    "--source",
    type=click.Choice(["live", "preview", "simulated"]),
    help="Whose runs to use.  [default: live]",
)


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator that does the work of several, written from the top down."""
    return lambda command: reduce(lambda inner, outer: outer(inner), decorators[::-1], command)


def _to_mapping(ctx: click.Context, param: click.Parameter, pairs: Iterable[str]) -> dict[str, str]:
    mapping = {}
    for pair in pairs:
        role, equals, column = pair.partition("=")
        if not (role.strip() and equals):
            raise click.BadParameter(f"'{pair}' should be ROLE=COLUMN, such as answer=correct.")
        mapping[role.strip()] = column.strip()
    return mapping


def to_numbers(ctx: click.Context, param: click.Parameter, text: str | None) -> list[float] | None:
    """Commas or spaces may separate them."""
    if text is None:
        return None
    with suppress(ValueError):
        if numbers := [float(each) for each in text.replace(",", " ").split()]:
            return numbers
    raise click.BadParameter(
        f"'{text}' should be numbers with commas between them, such as 0.1,0.3,0.5."
    )


def file_options(command: F) -> F:
    """Adds the keyword arguments of `relylab.tables.read_table`."""
    return stacked(
        click.option("--encoding", help="The file's encoding, such as cp1252 or mac_roman."),
        click.option("--separator", help="What separates the cells, such as ';' or 'tab'."),
        click.option("--sheet", help="A workbook's sheet, if not the first, or a zip's table."),
        click.option("--header-row", type=click.IntRange(1), help="The row with the column names."),
    )(command)


def table_options(command: F) -> F:
    """Adds `mapping`, and those of `file_options`."""
    return stacked(
        click.option(
            "--map",
            "mapping",
            multiple=True,
            metavar="ROLE=COLUMN",
            callback=_to_mapping,
            help="Say which column plays a role. Repeat as needed.",
        ),
        file_options,
    )(command)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    """Warnings and guesses go to standard error, so that they never spoil piped output."""
    for note in notes:
        click.echo(f"Note: {note}", err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share that is done, from 0 to 1."""
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda share: bar.update(round(100 * share) - bar.pos)
