"""Formats in which every value comes with its column's name: JSON, JSON Lines and Parquet."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from relylab.errors import UserError
from relylab.tables import grid, limits, parquet
from relylab.tables.table import Table

EXPECTED_SHAPE = 'It should hold a list of records, such as [{"question": "...", "answer": "B"}].'
LONE_SURROGATE = re.compile("[\ud800-\udfff]")

# Numbers stay as they were written, so 1.10 and a twenty-digit ID survive.
_decoder = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)


def read_json(text: str, name: str) -> Table:
    """Reads one document, or JSON Lines, whichever the text turns out to be."""
    documents = dict(_documents(text if "\n" in text else text.replace("\r", "\n"), name))
    if len(documents) == 1:
        [document] = documents.values()
        unit, records = "record", dict(enumerate(_records_in(document, name), start=1))
    else:
        unit, records = "line", documents

    for number, record in records.items():
        if not isinstance(record, dict):
            raise UserError(f"{name}, {unit} {number}: this isn't a record. {EXPECTED_SHAPE}")
        if _is_nested_beyond(record, limits.MOST_NESTING):
            raise _too_deep(f"{name}, {unit} {number}")
    keys = dict.fromkeys(key for record in records.values() for key in record)
    limits.check_shape(name, len(records), len(keys))
    limits.check_padding(name, len(records) * len(keys), sum(map(len, records.values())))
    columns = {_text(key): _text_column([r.get(key) for r in records.values()]) for key in keys}
    return _table(name, columns, pd.Index(list(records)), unit)


def read_parquet(data: bytes, name: str) -> Table:
    try:
        stored = parquet.read_within_limits(data, name)
        columns = {key: _as_text(stored[key]) for key in stored.column_names}
    except (pa.ArrowException, OSError, KeyError, ValueError, OverflowError) as error:
        raise UserError(f"{name} isn't a Parquet file, or it is damaged. Save it again.") from error
    return _table(name, columns, pd.RangeIndex(1, stored.num_rows + 1), "row")


def _table(name: str, columns: dict[str, pa.Array], index: "pd.Index[int]", unit: str) -> Table:
    trimmed = {key.strip(): grid.trimmed(cells) for key, cells in columns.items() if key.strip()}
    return Table(name, grid.without_empty_rows(pd.DataFrame(trimmed, index=index)), unit)


def _documents(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the line on which it starts."""
    visible = re.compile(r"\S")
    line, start, end = 1, 0, 0
    while found := visible.search(text, end):
        lines_passed = text.count("\n", start, found.start())
        if end and not lines_passed:
            raise UserError(
                f"{name}, line {line}: more follows the record. Put one record on each line."
            )
        line, start = line + lines_passed, found.start()
        try:
            document, end = _decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UserError(
                f"{name}, line {error.lineno}, character {error.colno}: this isn't valid JSON "
                f"({error.msg}). Look there for a missing or extra comma, bracket or quote."
            ) from None
        except RecursionError:
            raise _too_deep(f"{name}, line {line}") from None
        yield line, document


def _records_in(document: Any, name: str) -> list[Any]:
    """A list, or the one list of records in a wrapper such as {"items": [...]}, or one record."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise UserError(f"{name} isn't a table. {EXPECTED_SHAPE}")
    lists = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if len(lists) > 1:
        raise UserError(f"{name} holds several lists ({', '.join(lists)}). Keep one in each file.")
    return next(iter(lists.values()), [document])


def _is_nested_beyond(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_nested_beyond(child, levels - 1) for child in children)


def _too_deep(place: str) -> UserError:
    return UserError(
        f"{place}: values are nested beyond the limit of {limits.MOST_NESTING} levels. "
        f"{EXPECTED_SHAPE}"
    )


def _as_text(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_nested(column.type):
        return _text_column(column.to_pylist())
    if pa.types.is_floating(column.type):
        column = pa.array(column.to_numpy(), from_pandas=True)  # NaN means empty
    return column.cast(pa.large_string())


def _text_column(values: list[Any]) -> pa.Array:
    return pa.array([_text(value) for value in values], pa.large_string())


def _text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # JSON can spell half of an emoji, which no encoding can store.
    return text if text.isascii() else LONE_SURROGATE.sub("\ufffd", text)
