"""Apply a study's exclusion rules to its runs."""

from collections.abc import Iterator, Sequence
from typing import Any

from experiments.models import Study, Version
from experiments.studies import study_file
from experiments.versions import design_of
from participants.models import Trial
from relylab.exclusions import Exclusions


def rules_of(study: Study) -> Exclusions:
    """Those of the study as it now stands, so that everyone is judged alike."""
    return study_file(study).design.exclude


def reasons_for(runs: Sequence[Any], rules: Exclusions) -> dict[str, str]:
    """The reason for each excluded pseudonym. The runs are from `with_status`."""
    if not rules:
        return {}
    import pandas as pd

    from relylab.trials.conduct import READS, reasons_in_export

    people = {run.pk: {"participant": run.pseudonym, "status": run.status} for run in runs}
    trials = Trial.objects.filter(run__in=runs).values_list("run_id", "data").iterator()
    rows = ({key: row[key] for key in READS if key in row} | people[run] for run, row in trials)
    return reasons_in_export(pd.DataFrame([*people.values(), *rows]), rules)


def about_changes(rules: Exclusions, versions: Sequence[Version]) -> Iterator[str]:
    if others := [str(each) for each in versions if design_of(each.pk).exclude != rules]:
        yield (
            f"The exclusion rules were changed after the runs of {', '.join(others)} began. "
            "Today's rules were applied to everyone."
        )
