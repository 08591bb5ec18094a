"""What a person has done in other studies, whether or not those still hold their ID."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from experiments.models import Study
from participants.admission.models import Trace
from participants.arrivals import Arrival
from participants.models import Run, RunQuerySet, Source, Status

FINAL = (Status.COMPLETED, Status.WITHDRAWN)
"""Someone who withdrew may have finished first, so every exclusion counts them."""


class Part(NamedTuple):
    """A person's part in one study."""

    ending: str
    under_way: bool = False
    run: Run | None = None
    """None once their ID has been removed."""


def parts_in(slugs: Sequence[str], arrival: Arrival, now: datetime) -> dict[str, Part]:
    """By slug, for each of these studies that they began."""
    runs = _begun(
        Run.objects.filter(
            study__slug__in=slugs, recruiter=arrival.recruiter, recruiter_id=arrival.recruiter_id
        )
    )
    # Runs first: one that loses its ID meanwhile has left its trace by the second query.
    parts = {
        run.study.slug: Part(run.ending, not run.ending and run.expires_at > now, run)
        for run in runs.select_related("study").defer("study__text", "progress")
    }
    digests = {_digest(slug, arrival.recruiter, arrival.recruiter_id): slug for slug in slugs}
    traces = Trace.objects.filter(pk__in=digests)
    return {digests[trace.digest]: Part(trace.ending) for trace in traces} | parts


def trace_in(study: Study, arrival: Arrival) -> QuerySet[Trace]:
    return Trace.objects.filter(pk=_digest(study.slug, arrival.recruiter, arrival.recruiter_id))


def lock_person(arrival: Arrival) -> None:
    """Their arrivals at other studies wait until the transaction ends, and then see this one.

    On SQLite, every transaction waits for the last one anyway.
    """
    if connection.vendor == "postgresql":
        key = int(_digest("", arrival.recruiter, arrival.recruiter_id)[:15], 16)
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [key])


def leave_traces(runs: RunQuerySet, **signal: Any) -> None:
    """Receives `forgetting_ids`."""
    people = _begun(runs).values_list("study", "study__slug", "recruiter", "recruiter_id", "ending")
    traces = [
        Trace(
            digest=_digest(slug, recruiter, their_id),
            study_id=study,
            ending=ending if ending in FINAL else "",
        )
        for study, slug, recruiter, their_id, ending in people
    ]
    traces.sort(key=lambda trace: trace.digest)  # or their order on disk would be the runs'
    Trace.objects.bulk_create(traces, batch_size=300, ignore_conflicts=True)


def _begun(runs: RunQuerySet) -> RunQuerySet:
    return runs.filter(source=Source.LIVE).exclude(ending=Status.DECLINED)


def _digest(slug: str, recruiter: str, their_id: str) -> str:
    """Its key isn't in the database. It differs by study, so two studies' can't be joined."""
    person = json.dumps([slug, recruiter, their_id])
    return salted_hmac("relylab.admission.trace", person, algorithm="sha256").hexdigest()
