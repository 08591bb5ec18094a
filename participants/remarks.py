"""What researchers add to a run: notes, and exclusion by hand."""

from collections.abc import Callable

from django.db import transaction

from core import audit
from core.access import Visitor
from participants.models import Remark, Run

RuleCheck = Callable[[Run], str | None]
"""Gives the rule that excludes a run from `with_status`, in words that follow "those who"."""

DECISIONS = {
    Remark.Kind.EXCLUDED: "Excluded the participant {}.",
    Remark.Kind.INCLUDED: "Undid the exclusion of the participant {}.",
}
RULE_CHECKS: list[RuleCheck] = []


def rule_check(check: RuleCheck) -> RuleCheck:
    """A later app applies the study's own rules, and tells a run's page of them through this."""
    RULE_CHECKS.append(check)
    return check


def broken_rules(run: Run) -> list[str]:
    return [rule for check in RULE_CHECKS if (rule := check(run))]


@transaction.atomic
def add_remark(run: Run, kind: Remark.Kind, *, by: Visitor, text: str) -> None:
    """Add a note, exclude the run or undo that. A double click does it once."""
    author = by.get_username()
    remarks = Run.objects.select_for_update().get(pk=run.pk).remarks
    if remarks.values_list("kind", "author", "text").last() != (kind, author, text):
        remarks.create(kind=kind, author=author, text=text)
        if kind in DECISIONS:
            audit.record(by, audit.EXCLUSION, run.study, DECISIONS[kind].format(run))
