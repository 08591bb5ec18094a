"""Amounts outlive responses and IDs. An owner's reasons may quote either, so they don't."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from participants.models import Run
from participants.pay.ledger import enter_before_erasing
from participants.pay.models import Change
from participants.signals import erasing, forgetting_ids

REMOVED = "(Removed with this person's data.)"


@receiver(erasing)
def keep_what_is_owed(run: Run, **_: Any) -> None:
    enter_before_erasing(run)
    remove_reasons(Run.objects.filter(pk=run.pk))


@receiver(forgetting_ids)
def remove_reasons(runs: QuerySet[Run], **_: Any) -> None:
    Change.objects.filter(entry__run__in=runs).exclude(reason="").update(reason=REMOVED)
