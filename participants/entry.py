"""Let a person in: give them their run, or make one."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

from django.db import transaction
from django.utils import timezone

from core.secrets import readable_code
from experiments.engine import begin
from experiments.models import Study
from experiments.planning import Plan, draw_plan
from experiments.studies import lock, rehearsal_version
from experiments.studyfile.design import Cell, Condition
from experiments.studyfile.panels import panel_of
from experiments.versions import banks_of, design_of
from participants.admission.history import lock_person, trace_in
from participants.admission.rules import Carried, check_device, check_history
from participants.arrivals import Arrival, Reason, Refused, rehearsal_id
from participants.assignment import emptiest, with_room, with_room_for_returners
from participants.lobby import placing
from participants.log import store_plan
from participants.models import Run, Source
from participants.places import deal, free_slot, places_held, run_id_of
from participants.preview_runs import scratch_version
from relylab.errors import UserError

NOT_OPEN: dict[str, Reason] = {
    Study.Status.DRAFT: "not_open",
    Study.Status.PAUSED: "paused",
    Study.Status.CLOSED: "closed",
}


def find_run(study: Study, arrival: Arrival) -> Run | None:
    run_id = run_id_of(study, arrival)
    return None if run_id is None else Run.objects.filter(pk=run_id).first()


def check_door(study: Study, arrival: Arrival) -> None:
    """Raise `Refused` if a newcomer would be turned away now. It reserves nothing.

    Their device is judged only when they press Start, which measures it.
    """
    if arrival.source == Source.LIVE:
        version, now = _live_version(study), timezone.now()
        carried = check_history(study, design_of(version), arrival, now)
        _open_cells(version, places_held(study, arrival.source, now), carried, now)


def start_run(study: Study, arrival: Arrival, now: datetime | None = None) -> Run:
    """This person's run. One who has begun gets theirs back, even if the study has closed."""
    known = find_run(study, arrival) if arrival.step is None else None
    return known or start_newcomer(study, arrival, now)


def start_newcomer(study: Study, arrival: Arrival, now: datetime | None = None) -> Run:
    """`start_run`, for someone who had no run a moment ago."""
    if arrival.step is not None:
        arrival = replace(arrival, recruiter_id=rehearsal_id(Source.PREVIEW))
    with transaction.atomic():
        study = lock(study)
        if not _came_before(study, arrival):
            return _create_run(study, arrival, now or timezone.now())
        if run := find_run(study, arrival):
            return run
    raise Refused("took_part_here")


def _came_before(study: Study, arrival: Arrival) -> bool:
    """Whether they have a run, or had one from which their ID has been removed."""
    # In this order, since a run that loses its ID meanwhile has left its trace by then.
    if run_id_of(study, arrival) is not None:
        return True
    return arrival.source == Source.LIVE and trace_in(study, arrival).exists()


def _live_version(study: Study) -> str:
    if study.status != Study.Status.OPEN or study.version_id is None:
        raise Refused(NOT_OPEN[study.status])
    return study.version_id


def _version_for(study: Study, arrival: Arrival) -> str:
    if arrival.source == Source.LIVE:
        return _live_version(study)
    return rehearsal_version(study).digest if arrival.step is None else scratch_version(study)


def _open_cells(
    version: str, held: dict[str, int], carried: Carried, now: datetime
) -> Sequence[Cell]:
    design = design_of(version)
    if panel_of(design):  # its places are named, and each is kept for its expert
        return design.conditions
    if carried.cells is None:
        cells = with_room(design.conditions, held, design.participants)
    else:
        room = with_room_for_returners(design.conditions, held, design.participants)
        cells = [cell for cell in room if cell in carried.cells]
    # A group that lacks a member gets one even in a full study, or its others would wait in vain.
    lacking = placing.lacking_members(version, Source.LIVE, carried.cells or design.conditions, now)
    if not (cells := lacking or placing.with_room_in_queue(version, cells, held)):
        raise Refused("full")
    return cells


def _rehearsal_cells(version: str, arrival: Arrival, now: datetime) -> Sequence[Cell]:
    cells = design_of(version).conditions
    chosen = [cell for cell in cells if cell.name == arrival.condition]
    if arrival.step and arrival.step not in (s.name for cell in chosen for s in cell.steps):
        raise UserError(
            "The study has been edited, and no longer has this step in this condition. "
            "Start again from its Preview tab."
        )
    if chosen or arrival.source == Source.SIMULATED:  # a bot's partners are stand-ins
        return chosen or cells
    return placing.lacking_members(version, arrival.source, cells, now) or cells


def _admit(
    study: Study, version: str, arrival: Arrival, held: dict[str, int], now: datetime
) -> tuple[Sequence[Cell], str | None]:
    """The conditions that they can join, and the pseudonym that they bring, if any."""
    if arrival.source != Source.LIVE:
        return _rehearsal_cells(version, arrival, now), None
    design = design_of(version)
    if design.entry.exclude_studies:
        lock_person(arrival)  # one of those studies may exclude this one too
    carried = check_history(study, design, arrival, now)
    cells = _open_cells(version, held, carried, now)
    check_device(design.entry, arrival)  # last, so that nobody changes device for a full study
    return cells, carried.pseudonym


def _deal(
    study: Study, arrival: Arrival, version: str, condition: Condition, seed: str, slot: int
) -> Plan:
    if arrival.step is not None:
        return draw_plan(condition, banks_of(version), seed=seed, slot=slot, as_listed=True)
    return deal(study, arrival.source, version, condition, seed, slot)


def _create_run(study: Study, arrival: Arrival, now: datetime) -> Run:
    """The caller holds the study's lock, which makes the counts here exact."""
    version = _version_for(study, arrival)
    design = design_of(version)
    seed = arrival.seed or secrets.token_hex(16)

    held = places_held(study, arrival.source, now)
    cells, pseudonym = _admit(study, version, arrival, held, now)
    cell = emptiest(cells, held, Random(f"{seed}:condition"))
    condition = design.condition(cell.name)

    slot = free_slot(study, arrival.source, cell.name, now)
    plan = _deal(study, arrival, version, condition, seed, slot)
    progress = begin(condition, plan, now, at=arrival.step)

    run = Run.objects.create(
        study=study,
        version_id=version,
        source=arrival.source,
        condition=cell.name,
        pseudonym=pseudonym or readable_code(10),
        token=secrets.token_urlsafe(24),
        seed=seed,
        slot=slot,
        code=readable_code(8),
        recruiter=arrival.recruiter,
        recruiter_id=arrival.recruiter_id,
        recruiter_params=dict(arrival.params),
        progress=progress.model_dump(mode="json"),
        position=progress.position,
        ending=progress.ending or "",
        started_at=now,
        last_seen_at=now,
        expires_at=now + timedelta(minutes=design.idle_minutes),
    )
    store_plan(run.pk, plan.entries)
    if progress.skipped:
        placing.seat_if_past_the_room(run, progress.skipped, now)
    return run
