"""Trials' rows as they are stored, in JSON, for whoever can use them without reading them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class StoredRows(Iterator[Row]):
    pairs: Iterator[tuple[Row, str]]
    """For each trial, the cells that its run's rows share, and its own JSON."""
    names: Sequence[str]
    """The columns that the JSON is meant to fill. They stand together in the table."""
    join: Callable[[Row, Row], Row]

    def __next__(self) -> Row:
        return self.read(*next(self.pairs))

    def read(self, shared: Row, text: str) -> Row:
        return self.join(shared, msgspec.json.decode(text))


def trial_texts(runs: list[Run]) -> Iterator[tuple[int, str]]:
    """Each trial's run and JSON, in order."""
    last = (0, 0)
    while True:
        ahead = ", ".join(str(run.pk) for run in runs if run.pk >= last[0])
        with connection.cursor() as cursor:
            cursor.execute(NEXT_TRIALS.format(runs=ahead), [*last, TRIALS_AT_ONCE])
            page = cursor.fetchall()
        yield from map(itemgetter(0, 2), page)
        if len(page) < TRIALS_AT_ONCE:
            return
        last = page[-1][:2]


def trial_rows(runs: list[Run]) -> Iterator[tuple[int, Row]]:
    return ((run_id, msgspec.json.decode(text)) for run_id, text in trial_texts(runs))
