"""What a rehearsal warns of. docs/rehearsal.md lists the codes."""

from itertools import chain
from typing import NamedTuple

from analysis.rehearsal.flaws import advisers, cases, ceilings, confounds, factors, length
from analysis.rehearsal.flaws.base import Flaw, Rehearsed

__all__ = ["Flaw", "Found", "Rehearsed", "find_flaws"]

CHECKS = [
    length.few_finish,
    cases.none_count,
    cases.of_hypotheses,
    cases.disagreements,
    ceilings.of_accuracy,
    ceilings.of_hypotheses,
    advisers.off_target,
    confounds.fixed_passes,
    confounds.fixed_blocks,
    confounds.fixed_items,
    confounds.moved_questions,
    confounds.errors_by_position,
    confounds.items_by_level,
    length.too_long,
]


class Found(NamedTuple):
    warnings: list[Flaw]
    notes: list[Flaw]
    """They are about the simulation, and not about the study."""


def find_flaws(study: Rehearsed) -> Found:
    alike = factors.find_alike(study)
    warnings = [*factors.idle(alike), *(flaw for check in CHECKS for flaw in check(study))]
    notes = cases.too_small(study), factors.unperceived(alike, study), cases.rules_set_aside(study)
    return Found(warnings, [*chain(*notes), *cases.lone_experts(study), *cases.nobody_tires(study)])
