"""Which of a study's runs are excluded, by its rules or by hand."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from analysis.keying import Keying
from experiments.models import Study, Version
from experiments.studies import study_file
from experiments.versions import design_of
from participants.models import Run, Trial
from participants.quality.assessing import evidence_of
from participants.quality.speed import speed_limits
from participants.remarks import rule_check
from relylab.exclusions import Exclusions
from relylab.quality.evidence import Evidence
from relylab.quality.flags import raised


def rules_of(study: Study) -> Exclusions:
    """Those of the study as it now stands, so that everyone is judged alike."""
    return study_file(study).design.exclude


def reasons_for(
    runs: Sequence[Any], rules: Exclusions, evidence: Mapping[int, Evidence], keying: Keying
) -> dict[str, str]:
    """The reason for each excluded pseudonym. The runs are from `with_status`."""
    by_hand = Run.objects.filter(pk__in=[run.pk for run in runs]).excluded_by_hand()
    pseudonyms = by_hand.values_list("pseudonym", flat=True)
    return _broken_rules(runs, rules, evidence, keying) | dict.fromkeys(pseudonyms, "by_hand")


@rule_check
def rule_broken_by(run: Run) -> str | None:
    today = study_file(run.study).design
    rules, keying = today.exclude, Keying([run.version] if today.exclude.answers else [], today)
    evidence = evidence_of([run], speed_limits([run.study_id])) if rules.flags() else {}
    reason = _broken_rules([run], rules, evidence, keying).get(run.pseudonym)
    return rules.sentences()[reason] if reason else None


def _broken_rules(
    runs: Sequence[Any], rules: Exclusions, evidence: Mapping[int, Evidence], keying: Keying
) -> dict[str, str]:
    return _by_answers(runs, rules, keying) | _by_conduct(runs, rules, evidence)


def _by_answers(runs: Sequence[Any], rules: Exclusions, keying: Keying) -> dict[str, str]:
    if not rules.answers:
        return {}
    answers = keying.answers_of(runs)
    return {run.pseudonym: why for run in runs if (why := rules.by_answers(answers[run.pk]))}


def _by_conduct(
    runs: Sequence[Any], rules: Exclusions, evidence: Mapping[int, Evidence]
) -> dict[str, str]:
    if not rules.model_copy(update={"answers": {}}):
        return {}
    import pandas as pd

    from relylab.trials.conduct import READS, reasons_in_export

    people = {run.pk: {"participant": run.pseudonym, "status": run.status} for run in runs}
    for run_id, found in evidence.items():
        people[run_id]["quality_flags"] = " ".join(raised(found))
    trials = Trial.objects.filter(run__in=runs).values_list("run_id", "data").iterator()
    rows = ({key: row[key] for key in READS if key in row} | people[run] for run, row in trials)
    return reasons_in_export(pd.DataFrame([*people.values(), *rows]), rules)


def about_changes(rules: Exclusions, versions: Sequence[Version]) -> Iterator[str]:
    if others := [str(each) for each in versions if design_of(each.pk).exclude != rules]:
        yield (
            f"The exclusion rules were changed after the runs of {', '.join(others)} began. "
            "Today's rules were applied to everyone."
        )
