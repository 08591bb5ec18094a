"""Gather what the launch checklist needs. Nothing here writes."""

from experiments.engine import Progress
from experiments.models import Study
from experiments.studies import study_file
from experiments.studyfile.check import find_cautions, find_problems
from experiments.studyfile.design import Design
from experiments.versions import banks_of, design_of, digest_of
from participants.bots import finished_by_bots
from participants.launch_list import Evidence
from participants.models import Run, RunQuerySet, Source, Status
from relylab.errors import UserError
from stimuli.banks import bank_items, bank_names

LATEST = 200
"""How many finished runs of each source are read."""


def gather(study: Study) -> tuple[Design | None, Evidence]:
    """About what people would get: an open study's own version, or else the latest edit."""
    try:
        file = study_file(study)
    except UserError as error:
        return None, Evidence(problems=error.problems or [error.message])

    if study.status == Study.Status.OPEN and (version := study.version_id):
        design, banks = design_of(version), banks_of(version)
    else:
        design, names = file.design, bank_names()
        banks = {name: bank_items(name) for name in design.bank_names if name in names}
        if problems := find_problems(file, banks, names).listed():
            return design, Evidence(problems=problems)
        version = digest_of(design, banks)

    return design, Evidence(
        cautions=find_cautions(file, banks),
        finished=finished_by_bots(version),
        seconds={source: _seconds(version, source) for source in Source},
        bonuses=_bonuses(version, design),
    )


def _seconds(version: str, source: str) -> list[float]:
    times = _latest(version, source).values_list("started_at", "last_seen_at")
    return [(end - start).total_seconds() for start, end in times]


def _bonuses(version: str, design: Design) -> list[int]:
    if design.bonus is None:
        return []
    stored = _latest(version, Source.SIMULATED).values_list("progress", flat=True)
    return [design.bonus.cents(Progress.model_validate(each).earned) for each in stored]


def _latest(version: str, source: str) -> RunQuerySet:
    runs = Run.objects.filter(version=version, source=source, ending=Status.COMPLETED)
    return runs.order_by("-pk")[:LATEST]
