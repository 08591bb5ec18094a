"""Apply a study's `entry` to a newcomer."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from experiments.follow_ups import successors
from experiments.models import Study
from experiments.studyfile.design import Cell, Design
from experiments.studyfile.entry import Entry, FollowUp
from experiments.versions import design_of
from participants.admission import devices
from participants.admission.history import FINAL, Part, parts_in
from participants.arrivals import Arrival, Refused
from participants.models import Run, Status


class Carried(NamedTuple):
    """What a person brings from an earlier session."""

    pseudonym: str | None = None
    cells: Sequence[Cell] | None = None
    """The conditions that they may join, if not any."""


def check_history(study: Study, design: Design, arrival: Arrival, now: datetime) -> Carried:
    """Raise `Refused` unless what they did in other studies lets them in."""
    entry = design.entry
    if not entry.studies:
        return Carried()
    parts = parts_in(entry.studies, arrival, now)
    if any(_counts(parts[slug], entry) for slug in entry.exclude_studies if slug in parts):
        raise Refused("took_part_before")
    if not all(
        slug in parts and parts[slug].ending == Status.COMPLETED for slug in entry.require_studies
    ):
        raise Refused("not_invited")
    if entry.follow_up is None:
        return Carried()

    part = parts.get(entry.follow_up.of)
    if not (part and part.run and _is_due(entry.follow_up, part.run, now)):
        raise Refused("not_invited")
    if study.runs.filter(pseudonym=part.run.pseudonym).exists():  # a run whose ID was removed
        raise Refused("took_part_before")
    return _carry_over(design, entry.follow_up, part.run)


def check_device(entry: Entry, arrival: Arrival) -> None:
    if entry.limits_devices and not devices.fits(entry, arrival.device):
        raise Refused("wrong_device")


def _counts(part: Part, entry: Entry) -> bool:
    return entry.exclude_who == "began" or part.ending in FINAL or part.under_way


def _is_due(follow_up: FollowUp, earlier: Run, now: datetime) -> bool:
    if earlier.ending != Status.COMPLETED:
        return False
    hours = (now - earlier.last_seen_at) / timedelta(hours=1)
    too_early = follow_up.earliest_hours and hours < follow_up.earliest_hours
    too_late = follow_up.latest_hours and hours > follow_up.latest_hours
    return not (too_early or too_late)


def _carry_over(design: Design, follow_up: FollowUp, earlier: Run) -> Carried:
    if not follow_up.keep_condition:
        return Carried(earlier.pseudonym)
    # Another condition would spoil their data without anyone noticing.
    if not (cells := successors(design_of(earlier.version_id), earlier.condition, design)):
        raise Refused("not_invited")
    return Carried(earlier.pseudonym, cells)
