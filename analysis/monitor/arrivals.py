"""Arrivals over time, as the bars of a chart."""

from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import NamedTuple

from django.db import connection

MOST_BARS = 48
FEWEST_BARS = 20
WIDTHS = {
    "minute": timedelta(minutes=1),
    "5 minutes": timedelta(minutes=5),
    "15 minutes": timedelta(minutes=15),
    "hour": timedelta(hours=1),
    "6 hours": timedelta(hours=6),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "4 weeks": timedelta(weeks=4),
    "52 weeks": timedelta(weeks=52),
}
A_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)

# One range of the index for each bar. To group by a rounded time, SQLite would call Python per run.
COUNT_BAR = """(
    SELECT COUNT(*) FROM participants_run
    WHERE study_id = %s AND source = %s AND started_at >= %s AND started_at < %s
)"""


class Bar(NamedTuple):
    start: datetime
    runs: int


class Arrivals(NamedTuple):
    each: str
    """A bar's width, in words."""
    bars: list[Bar]
    end: datetime

    @property
    def busiest(self) -> Bar:
        return max(self.bars, key=lambda bar: bar.runs)


def arrivals(study_id: int, source: str, first: datetime, last: datetime) -> Arrivals:
    """Bars as narrow as will fit between the two times, with their edges at round times."""
    each = next(name for name, width in WIDTHS.items() if (last - first) / width < MOST_BARS - 1)
    width = WIDTHS[each]
    start = first - (first - A_MONDAY) % width
    starts = [start + width * bar for bar in range(max((last - start) // width + 1, FEWEST_BARS))]

    stored = connection.ops.adapt_datetimefield_value
    ranges = [(study_id, source, stored(edge), stored(edge + width)) for edge in starts]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join([COUNT_BAR] * len(starts))}", [*chain(*ranges)])
        counts = cursor.fetchone()
    return Arrivals(each, list(map(Bar, starts, counts)), starts[-1] + width)
