"""Answer an expert's request for their next item."""

from datetime import datetime

from experiments.models import Study
from experiments.paradigms.expert_labels.asking import NextItem, Offer
from participants.models import Run, Source
from participants.panel.brief import brief_of
from participants.panel.jobs import sitting_of, tend_panel
from participants.panel.models import Panel, Seat
from participants.panel.roster import Member, Presence
from participants.panel.sitting import Sitting

SITTINGS = 10
"""For one request. A job takes over any longer stretch of items that need nobody."""
SAMPLE = 10
"""The items shown to a run that has no panel around it, such as a preview."""


def next_offer(token: str, effect: NextItem, now: datetime) -> Offer:
    """It is safe to repeat: an expert is given the same item until they answer."""
    run = Run.objects.filter(token=token).only("study", "version", "source").first()
    if run is None:  # cleared away, or given a new address, since it asked
        return Offer(status="nothing")
    if (panel_id := _panel_of(run)) is None:
        sample = brief_of(run.version_id).items[:SAMPLE][effect.answered :]
        return Offer.of(sample[0]) if sample else Offer(status="done")

    for _ in range(SITTINGS):
        with sitting_of(panel_id, now) as sitting:
            offer = _offer(sitting, run) if sitting else Offer(status="nothing")
        if offer:
            return offer
    if run.source == Source.LIVE:
        tend_panel.enqueue(run.study, panel=panel_id)
    return Offer(status="nothing")


def _panel_of(run: Run) -> int | None:
    seated = Seat.objects.filter(run=run).values_list("panel", flat=True).first()
    if seated or run.source != Source.LIVE:
        return seated
    return Panel.objects.live(run.study).pk


def _offer(sitting: Sitting, run: Run) -> Offer | None:
    """None if the sitting ran out of time."""
    member = next((each for each in sitting.members if each.seat.run_id == run.pk), None)
    if member is None or member.is_gone:
        return Offer(status="done")
    if member.presence in (Presence.SILENT, Presence.DISMISSED):  # but they have just asked
        member.presence = Presence.HERE
    _set_dismissed(member, False)
    sitting.catch_up()
    if sitting.is_spent:
        return None
    if member.is_here and (place := sitting.serve(member)) is not None:
        return Offer.of(sitting.brief.items[place], member.name)
    if sitting.review_stale():  # one of those may turn out to need them
        return None
    if sitting.is_done_with(member) or (not sitting.is_spent and _keeps_nobody_waiting(run)):
        _set_dismissed(member, True)
        return Offer(status="done")
    return None if sitting.is_spent else Offer(status="nothing")


def _keeps_nobody_waiting(run: Run) -> bool:
    """Once a study is closed, an expert with nothing to label goes on to its end."""
    return run.source == Source.LIVE and run.study.status == Study.Status.CLOSED


def _set_dismissed(member: Member, dismissed: bool) -> None:
    if member.seat.dismissed != dismissed:
        member.seat.dismissed = dismissed
        member.seat.save(update_fields=["dismissed"])
