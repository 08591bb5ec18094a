"""A study's report, as a background job."""

from typing import Any

from django.db.models import Count, Sum

from analysis.results import study_report
from core.jobs import Attempt, job
from experiments.models import Study
from experiments.studies import find_study
from participants.models import Run, Source

ANALYSING = 0.3  # of the time, roughly; drawing takes the rest


@job("report")
def make_report(attempt: Attempt, *, slug: str, source: str, by: list[str]) -> dict[str, Any]:
    study = find_study(slug)
    # Taken first, so that a response that arrives meanwhile is never thought to be included.
    extent = data_extents(study).get(source)
    by_hand = hand_exclusions(study).get(source, [])
    attempt.progress(0, "Reading the trials")
    report = study_report(
        study,
        source,
        by=by,
        on_progress=lambda share, doing: attempt.progress(ANALYSING * share, doing),
    )
    page = report.html(
        lambda share, doing: attempt.progress(ANALYSING + (1 - ANALYSING) * share, doing)
    )
    marked = "" if source == Source.LIVE else f"-{source}"
    attempt.attach(f"{slug}{marked}-report.html", page.encode(errors="replace"))
    return {"extent": extent, "study": study.edition, "by_hand": by_hand}


def data_extents(study: Study) -> dict[str, list[int]]:
    """Each source's numbers of runs and of responses, which change whenever its data does."""
    counted = study.runs.values_list("source").annotate(Count("pk"), Sum("seq"))
    return {source: [runs, responses] for source, runs, responses in counted}


def hand_exclusions(study: Study) -> dict[str, list[int]]:
    """Each source's runs that are excluded by hand."""
    runs = Run.objects.filter(study=study).excluded_by_hand().order_by("pk")
    excluded: dict[str, list[int]] = {}
    for source, pk in runs.values_list("source", "pk"):
        excluded.setdefault(source, []).append(pk)
    return excluded
