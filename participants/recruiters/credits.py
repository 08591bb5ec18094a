"""Sona's credit: note it when a run ends, and ask for it until Sona answers.

Credit is a state of a sign-up rather than a sum, so asking twice can't give it twice.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone

from core import audit
from core.access import Actor
from experiments.models import Study
from participants.recruiters import sona
from participants.recruiters.models import Credit
from relylab.errors import UserError

DUE, GRANTED, FAILED = Credit.State
WAITS = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120)]
"""Between tries. After the last, the researcher is asked to step in."""


def credits_of(study: Study) -> QuerySet[Credit]:
    return Credit.objects.filter(run__study=study)


def counts(study: Study) -> dict[str, int]:
    return dict(credits_of(study).values_list("state").annotate(Count("id")))


def due() -> QuerySet[Credit]:
    return Credit.objects.filter(state=DUE, next_try_at__lte=timezone.now())


def ask_for(credit: Credit) -> None:
    """The try is written down first, so one that is cut short is repeated later, and only then."""
    wait = WAITS[min(credit.tries, len(WAITS) - 1)]
    unchanged = due().filter(pk=credit.pk, tries=credit.tries)
    if not unchanged.update(tries=F("tries") + 1, next_try_at=timezone.now() + wait):
        return
    state, problem = GRANTED, ""
    try:
        sona.grant(credit.run.study_id, credit.run.recruiter_id)
    except sona.NoAnswer as silence:
        state, problem = DUE if credit.tries < len(WAITS) else FAILED, str(silence)
    except UserError as refusal:
        state, problem = FAILED, str(refusal)
        if credit.tries:
            problem += " An earlier try may have gone through."
    Credit.objects.filter(pk=credit.pk).exclude(state=GRANTED).update(state=state, problem=problem)


@transaction.atomic
def try_again(study: Study, *, by: Actor = None) -> int:
    """Make all that isn't granted due now."""
    waiting = credits_of(study).exclude(state=GRANTED)
    if count := waiting.update(state=DUE, tries=0, next_try_at=timezone.now()):
        audit.record(by, audit.EDIT, study, f"Asked Sona again for credit ({count:,} waiting).")
    return count


@transaction.atomic
def settle_by_hand(credit: Credit, *, by: Actor = None) -> None:
    Credit.objects.filter(pk=credit.pk).update(state=GRANTED, problem="")
    text = f"Noted that participant {credit.run} has their credit on Sona."
    audit.record(by, audit.EDIT, credit.run.study, text)
