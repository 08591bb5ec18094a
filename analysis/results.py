"""A study's metrics and its attrition."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Q

import relylab
from analysis.tables import Table, study_table
from experiments.models import Study
from experiments.versions import design_of
from participants.models import Run, Status
from relylab.errors import UserError

if TYPE_CHECKING:
    import pandas as pd


def study_results(
    study: Study, source: str, by: Sequence[str] = (), **options: Any
) -> "relylab.Results":
    """`by` and `options` are those of `relylab.analyze`."""
    frame, options = study_data(study, options | {"source": source})
    results = relylab.analyze(frame, by=by, **options)
    within = _factor_columns(study_table(study, "trials", source), within=True)
    notes = [
        f"'{factor}' varies within participants, and these values pool its levels. "
        f"--by {column} compares them, with paired contrasts."
        for factor, column in within.items()
        if column not in by
    ]
    return replace(results, notes=[*results.notes, *notes])


def study_report(
    study: Study, source: str, by: Sequence[str] = (), **options: Any
) -> "relylab.Report":
    """`by` and `options` are those of `relylab.make_report`."""
    frame, options = study_data(study, options | {"source": source})
    return relylab.make_report(frame, by=by, **options)


def study_data(study: Study, options: dict[str, Any]) -> tuple["pd.DataFrame", dict[str, Any]]:
    """The study's trials, and `options` completed with those that read them rightly."""
    # A study records no answer as an empty cell, so an option called NA is just an option.
    options = {"name": study.slug, "source": "live", "missing": ()} | options
    return study_trials(study, options["source"]), options


def splits(study: Study, source: str) -> list[str]:
    """The columns that it makes sense to split the study's trials by."""
    table = study_table(study, "trials", source)
    between, within = (_factor_columns(table, within=kind) for kind in (False, True))
    return ["condition", "block", *(between | within).values()]


def _factor_columns(table: Table, *, within: bool) -> dict[str, str]:
    """Each factor's column, which has a prefix where the factor's own name was taken."""
    names = {column.name for column in table.columns}
    return {
        factor: f"factor_{factor}" if f"factor_{factor}" in names else factor
        for design in (design_of(version.pk) for version in table.versions)
        for factor in (design.within if within else design.factors)
    }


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
