"""Trials' rows as they are stored, in JSON, for whoever can use them without reading them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, starmap
from operator import itemgetter
from typing import Any

import msgspec
from django.db import connection

from participants.models import Run

Row = dict[str, Any]

TRIALS_AT_ONCE = 2000
# In pages, since a cursor has PostgreSQL copy every row to a file first.
NEXT_TRIALS = """
    SELECT run_id, number, data FROM participants_trial
    WHERE run_id IN ({runs}) AND (run_id, number) > (%s, %s)
    ORDER BY run_id, number LIMIT %s
"""

_decode = msgspec.json.Decoder().decode_lines


@dataclass
class StoredRows(Iterator[Row]):
    """Iterate over this or over its `blocks`, but not both."""

    blocks: Iterator[tuple[Row, str]]
    """The cells that a run's rows share, and some of its rows, as a line of JSON each."""
    names: Sequence[str]
    """The columns that the JSON is meant to fill. They stand together in the table."""
    join: Callable[[Row, Row], Row]

    def __post_init__(self) -> None:
        self._rows = chain.from_iterable(starmap(self.read, self.blocks))

    def __next__(self) -> Row:
        return next(self._rows)

    def read(self, shared: Row, block: str) -> list[Row]:
        return [self.join(shared, row) for row in _decode(block)]


def trial_blocks(runs: list[Run]) -> Iterator[tuple[int, str]]:
    """Runs' trials in order, as lines of JSON. A run's may come in several blocks."""
    last = (0, 0)
    while True:
        ahead = ", ".join(str(run.pk) for run in runs if run.pk >= last[0])
        with connection.cursor() as cursor:
            cursor.execute(NEXT_TRIALS.format(runs=ahead), [*last, TRIALS_AT_ONCE])
            page = cursor.fetchall()
        for run_id, trials in groupby(page, itemgetter(0)):
            yield run_id, "\n".join(map(itemgetter(2), trials))
        if len(page) < TRIALS_AT_ONCE:
            return
        last = page[-1][:2]


def trial_rows(runs: list[Run]) -> Iterator[tuple[int, Row]]:
    return ((run_id, row) for run_id, block in trial_blocks(runs) for row in _decode(block))
