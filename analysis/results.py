"""A study's metrics and its attrition."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Q

import relylab
from analysis.tables import study_table
from experiments.models import Study
from experiments.versions import design_of
from participants.models import Run, Status
from relylab.errors import UserError

if TYPE_CHECKING:
    import pandas as pd


def study_results(study: Study, source: str, **options: Any) -> "relylab.Results":
    """`options` are those of `relylab.analyze`."""
    # A study records no answer as an empty cell, so an option called NA is just an option.
    options["missing"] = options.get("missing") or ()
    results = relylab.analyze(study_trials(study, source), source=source, **options)
    return replace(results, name=study.slug)


def study_trials(study: Study, source: str) -> "pd.DataFrame":
    """The same table as the export."""
    import pandas as pd

    table = study_table(study, "trials", source)
    names = [column.name for column in table.columns]
    frame = pd.DataFrame((tuple(map(row.get, names)) for row in table.rows), columns=names)
    if frame.empty:
        raise UserError(nothing_yet(study, source, "trials"))
    return frame


def nothing_yet(study: Study, source: str, table: str) -> str:
    others = set(study.runs.exclude(source=source).values_list("source", flat=True).distinct())
    hints = [f"It has {other} runs: add --source {other}." for other in sorted(others)]
    return " ".join([f"The study '{study.slug}' has no {source} {table} yet.", *hints])


def attrition(study: Study, source: str) -> list[dict[str, Any]]:
    """How many runs stand where, by condition. Refilled places can hide unequal dropout."""
    counts = {
        "started": Count("pk"),
        **{name: Count("pk", filter=Q(status=name)) for name in Status.values},
        "came_late": Count("pk", filter=Q(late=True)),
    }
    runs = Run.objects.filter(study=study, source=source).with_status()
    planned = design_of(study.version_id).conditions if study.version_id else []
    rows: dict[str, Any] = {
        cell.name: {"condition": cell.name} | dict.fromkeys(counts, 0) for cell in planned
    }
    rows |= {row["condition"]: row for row in runs.values("condition").annotate(**counts)}
    for row in rows.values():
        row["late"] = row.pop("came_late")
    return list(rows.values())
