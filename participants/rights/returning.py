"""Someone whose ID was removed has no run to come back to, and must not begin a second."""

from typing import Any

from participants.admission.history import parts_in
from participants.arrivals import Arrival, Refused
from participants.models import Run, Source


def refuse_a_second_run(instance: Run, **signal: Any) -> None:
    """Receives a run's `pre_save`. Removing an ID leaves a trace, which names no run."""
    if instance.pk is None and instance.source == Source.LIVE:
        arrival = Arrival(instance.recruiter_id, recruiter=instance.recruiter)
        parts = parts_in([instance.study.slug], arrival, instance.started_at)
        if any(part.run is None for part in parts.values()):
            raise Refused("took_part_before")
