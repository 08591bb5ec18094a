"""Who is on a panel, and who is here. Absence is a comparison with the clock."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, TextChoices

from participants.models import Run, Source, Status
from participants.panel.brief import Brief, brief_of
from participants.panel.models import Expert, Panel, Seat
from participants.panel.recruiter import ByInvitation

ABOUT_A_RUN = ("pseudonym", "recruiter_id", "ending", "step", "last_seen_at")


class Presence(TextChoices):
    HERE = "here"
    NOT_COME = "not_come", "Has not come"
    SILENT = "silent"
    AWAY = "away", "Marked as away"
    DISMISSED = "dismissed", "Done, unless needed again"
    DONE = "done"
    LEFT = "left"
    WITHDRAWN = "withdrawn", "Withdrew"


@dataclass
class Member:
    name: str
    seat: Seat
    presence: Presence
    is_new: bool
    """Whether their seat, or its tie to their run, is not stored yet."""

    @property
    def place(self) -> int:
        return self.seat.place

    @property
    def is_here(self) -> bool:
        return self.presence == Presence.HERE

    @property
    def is_expected(self) -> bool:
        """Whether they may come for an item without a word from the researcher."""
        return self.presence in (Presence.HERE, Presence.NOT_COME, Presence.SILENT)

    @property
    def has_withdrawn(self) -> bool:
        return self.presence == Presence.WITHDRAWN

    @property
    def is_gone(self) -> bool:
        """For good."""
        return self.presence in (Presence.DONE, Presence.LEFT, Presence.WITHDRAWN)


def members_of(panel: Panel, now: datetime) -> list[Member]:
    """In the study's order. It stores nothing."""
    brief = brief_of(panel.version_id)
    seats = {seat.place: seat for seat in Seat.objects.filter(panel=panel)}
    theirs, away = Q(pk__in=[seat.run_id for seat in seats.values()]), set()
    if panel.source == Source.LIVE:
        theirs |= Q(study=panel.study_id, source=Source.LIVE, recruiter=ByInvitation.name)
        marked = Expert.objects.filter(study=panel.study_id, away=True)
        away = set(marked.values_list("name", flat=True))
    runs = {run.pk: run for run in Run.objects.filter(theirs).only(*ABOUT_A_RUN)}
    by_name = {run.recruiter_id: run for run in runs.values()}

    members = []
    for place, name in enumerate(brief.experts):
        seat = seats.get(place) or Seat(panel=panel, place=place)
        stored = seat.run_id
        seat.run = runs.get(stored) if stored else by_name.get(name)
        presence = _presence(seat, name in away, brief, now)
        members.append(Member(name, seat, presence, seat.pk is None or seat.run_id != stored))
    return members


def _presence(seat: Seat, away: bool, brief: Brief, now: datetime) -> Presence:
    if (run := seat.run) is None:
        return Presence.AWAY if away else Presence.NOT_COME
    if run.ending == Status.WITHDRAWN:
        return Presence.WITHDRAWN
    if run.ending == Status.COMPLETED or (seat.dismissed and run.step != brief.step):
        return Presence.DONE
    if run.ending or not run.recruiter_id:  # without an ID, their link no longer works
        return Presence.DONE if seat.dismissed else Presence.LEFT
    if away:
        return Presence.AWAY
    if seat.dismissed:  # they are still at the panel's step, so they can ask for an item
        return Presence.DISMISSED
    return Presence.HERE if run.last_seen_at > now - brief.patience else Presence.SILENT
