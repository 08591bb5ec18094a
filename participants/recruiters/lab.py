"""Single-use links, for a lab room."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Max, OuterRef, Q, QuerySet, Subquery

from core import audit
from core.access import Actor
from core.secrets import readable_code
from experiments.models import Study
from experiments.studies import lock
from participants.models import Source
from participants.recruiters.base import OneBrowser, Refused, Visit
from participants.recruiters.models import Ticket
from relylab.errors import UserError

MOST_TICKETS = 2000
UNUSED = Q(run_id=None) & ~Q(code="")


class Lab(OneBrowser):
    name, label = "lab", "Single-use links"
    id_param = "ticket"

    def person(self, visit: Visit) -> str:
        return super().person(visit).upper()  # it may have been typed from a slip

    def check_newcomer(self, visit: Visit) -> Mapping[str, str]:
        if not Ticket.objects.filter(study=visit.study, code=self.person(visit)).exists():
            raise Refused("bad_ticket")
        return visit.query


@transaction.atomic
def make_tickets(study: Study, count: int, *, by: Actor = None) -> None:
    last = Ticket.objects.filter(study=lock(study)).aggregate(n=Max("number", default=0))["n"]
    if last + count > MOST_TICKETS:
        raise UserError(f"A study can have {MOST_TICKETS:,} links, and this one has {last:,}.")
    Ticket.objects.bulk_create(
        Ticket(study=study, number=last + place + 1, code=readable_code(10))
        for place in range(count)
    )
    audit.record(by, audit.EDIT, study, f"Made single-use links, up to number {last + count:,}.")


def tickets_of(study: Study) -> QuerySet[Any]:
    """Each with the `run_id` and `participant` that it let in, if any."""
    run = study.runs.filter(source=Source.LIVE, recruiter=Lab.name, recruiter_id=OuterRef("code"))
    return Ticket.objects.filter(study=study).annotate(
        run_id=Subquery(run.values("pk")), participant=Subquery(run.values("pseudonym"))
    )
