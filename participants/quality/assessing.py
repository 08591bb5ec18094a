"""Store each run's evidence once it has stopped, and give it to whoever asks."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from participants.models import Run
from participants.quality.models import Assessment
from participants.quality.reading import read_evidence
from participants.quality.speed import Limits, speed_limits
from relylab.quality.evidence import Evidence
from relylab.quality.flags import FLAGS, raised

NOT_JUDGED = ("declined", "withdrawn")
READ_FOR_A_PAGE = 25
"""Runs whose logs a page may read, for want of their stored evidence."""
NOT_YET = "Not checked yet"


def due() -> QuerySet[Run]:
    """Runs that have ended or expired, and whose evidence is missing or behind."""
    stored = Assessment.objects.filter(run=OuterRef("pk"), seq=OuterRef("seq"))
    stopped = ~Q(ending="") | Q(expires_at__lte=timezone.now())
    runs = Run.objects.filter(stopped, ~Exists(stored), seq__gt=0)
    return runs.exclude(ending__in=NOT_JUDGED).defer("progress", "recruiter_params")


def assess(runs: Sequence[Run]) -> None:
    found = read_evidence(runs)
    with transaction.atomic():
        # One may have been erased or gone on while its log was read.
        locked = Run.objects.filter(pk__in=found).select_for_update().order_by("pk")
        standing = set(locked.values_list("pk", "seq", "ending"))
        Assessment.objects.bulk_create(
            [
                _assessment(run, found[run.pk])
                for run in runs
                if (run.pk, run.seq, run.ending) in standing
            ],
            update_conflicts=True,
            unique_fields=["run"],
            update_fields=["seq", "evidence", "flags", "seconds"],
        )


def forget(run: Run, **signal: Any) -> None:
    Assessment.objects.filter(run=run).delete()


def evidence_of(
    runs: Sequence[Run], limits: Limits, *, read_at_most: int | None = None
) -> dict[int, Evidence]:
    """What is stored and up to date, or else what the log says now. It writes nothing."""
    stored = Assessment.objects.filter(run__in=runs).values_list("run_id", "seq", "evidence")
    kept = {(run_id, seq): evidence for run_id, seq, evidence in stored}
    found, missing = {}, []
    for run in runs:
        if not run.seq or run.ending in NOT_JUDGED:
            found[run.pk] = Evidence()
        elif (run.pk, run.seq) in kept:
            found[run.pk] = Evidence(**kept[run.pk, run.seq])
        else:
            missing.append(run)
    found |= read_evidence(missing[:read_at_most])
    return {
        run.pk: replace(found[run.pk], speed_limit=limits.get((run.study_id, run.source)))
        for run in runs
        if run.pk in found
    }


def labels_of(given: Iterable[Run]) -> dict[int, list[str]]:
    # Read again, since the caller may have left fields out.
    wanted = Run.objects.filter(pk__in=[run.pk for run in given])
    runs = list(wanted.only("study", "source", "seq", "ending", "duration"))
    limits = speed_limits({run.study_id for run in runs})
    found = evidence_of(runs, limits, read_at_most=READ_FOR_A_PAGE)
    return {run.pk: [NOT_YET] for run in runs} | {
        run_id: [FLAGS[name].label for name in raised(evidence)]
        for run_id, evidence in found.items()
    }


def _assessment(run: Run, evidence: Evidence) -> Assessment:
    return Assessment(
        run=run,
        seq=run.seq,
        evidence=asdict(evidence),
        study_id=run.study_id,
        source=run.source,
        condition=run.condition,
        flags=" ".join(raised(evidence)),
        seconds=evidence.seconds,
    )
