"""The time under which a completed run counts as speeding."""

from collections.abc import Collection
from typing import Any

from django.db.models import Count, FloatField, Func, Sum

from participants.models import Run, Status
from relylab.quality.flags import speed_limit

Limits = dict[tuple[int, str], int | None]
"""By study and source."""


class Seconds(Func):
    template = "EXTRACT(EPOCH FROM %(expressions)s)::float"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s / 1e6)", **context)


def speed_limits(study_ids: Collection[int]) -> Limits:
    """An index alone answers this."""
    seconds = Seconds("duration")
    completed = Run.objects.filter(
        study__in=study_ids, ending=Status.COMPLETED, duration__isnull=False
    )
    sums = completed.values_list("study", "source").annotate(
        count=Count("*"), total=Sum(seconds), squares=Sum(seconds * seconds)
    )
    return {
        (study, source): speed_limit(count, total, squares)
        for study, source, count, total, squares in sums
    }
