"""People's answers to the very items that a model was asked, from this site's studies."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from django.db.models import Exists, OuterRef

import relylab
from analysis.llm.plan import marks_of
from analysis.reading import study_trials
from core.access import Actor, permitted
from core.audit import record_export
from experiments.models import Study, Version
from experiments.versions import banks_of
from participants.models import Trial
from relylab.errors import NoTrials

if TYPE_CHECKING:
    import pandas as pd

SEE_RUNS = "participants.view_run"


def studies_using(bank: str, source: str, *, by: Actor = None) -> list[Study]:
    """Those with trials from that source, whose runs this person may see."""
    versions = Version.objects.values_list("study", "banks")
    studies = Study.objects.filter(
        Exists(Trial.objects.filter(run__study=OuterRef("pk"), run__source=source)),
        pk__in={study for study, banks in versions if bank in banks},
    )
    return list((permitted(by, SEE_RUNS, studies) if by else studies).order_by("slug"))


def people_of(
    studies: Iterable[Study],
    source: str,
    *,
    bank: str,
    marks: Mapping[str, str],
    columns: Sequence[str],
) -> "relylab.Trials | None":
    """Without those whom their study excludes, and without items that have changed since."""
    import pandas as pd

    frames = {}
    for study in studies:
        with suppress(NoTrials):
            trials = study_trials(study, source)
            if len(shared := _on_the_items(trials, study, bank, marks, columns)):
                frames[study.slug] = shared
    if not frames:
        return None
    together = pd.concat(frames.values(), ignore_index=True)
    # A study records no answer as an empty cell, so an option called NA is just an option.
    with suppress(NoTrials):
        return relylab.read_trials(
            together, name=", ".join(frames), source=source, missing=(), estimates=False
        )
    return None


def record_comparison(
    studies: Iterable[Study], source: str, model: str, *, by: Actor = None
) -> None:
    for study in studies:
        record_export(by, study, f"a comparison of the {source} runs with {model}")


def _on_the_items(
    trials: "pd.DataFrame",
    study: Study,
    bank: str,
    marks: Mapping[str, str],
    columns: Sequence[str],
) -> "pd.DataFrame":
    if not {"bank", "item"} <= set(trials.columns):
        return trials[:0]
    same = {
        (str(version), bank, item)
        for version in study.versions.all()
        for item, mark in marks_of(banks_of(version.pk).get(bank, []), columns).items()
        if marks.get(item) == mark
    }
    keys = zip(trials["version"], trials["bank"], trials["item"], strict=True)
    return trials[[key in same for key in keys]]
