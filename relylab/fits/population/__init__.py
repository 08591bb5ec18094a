"""Fit a simulated population to a pilot or an outside table. See docs/models/population.md."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from relylab.analysis.terminal import WIDTH, rule
from relylab.fits.population import predictions, tables
from relylab.fits.population.conduct import RUSHED
from relylab.fits.population.findings import Findings, changed, find
from relylab.fits.population.rows import Rows
from relylab.fits.result import Fit
from relylab.models.people import Fitted, People
from relylab.report.document import OnProgress, quietly
from relylab.trials import ReadOptions, Trials
from relylab.trials.needs import as_ranked_trials
from relylab.trials.reader import Data, several
from relylab.trials.selection import counted


@dataclass(frozen=True, eq=False, repr=False)
class PopulationFit(Fit):
    people: People
    """The earlier population, with the changes."""
    changes: Mapping[str, Any]
    """By their places under a study file's `population`, as in `solving.seconds`."""
    fitted: Fitted
    """Those of them that are estimates, and the data's name."""

    @property
    def block(self) -> str:
        """For a study file."""
        return "\n".join(_lines({"population": self.values["population"]}))

    def text(self) -> str:
        unfitted = self.report.exhibits[tables.NOT_FITTED]
        assert unfitted.table is not None
        reasons = (
            f"{textwrap.fill(names, WIDTH)}\n{textwrap.indent(textwrap.fill(why, WIDTH - 2), '  ')}"
            for names, why in unfitted.table.itertuples(index=False)
        )
        fitted = Fit.text(replace(self, parts=[p for p in self.parts if p is not unfitted]))
        return "\n".join([fitted, "", rule(unfitted.title), *reasons, "", self.block])


def fit(
    data: Data | Trials,
    *,
    earlier: People | None = None,
    by: str | Sequence[str] = (),
    usual_seconds: float | None = None,
    on_progress: OnProgress = quietly,
    **read_options: Unpack[ReadOptions],
) -> PopulationFit:
    """Estimate whichever of a population's parameters the table's columns support.

    Args:
        data: A file, a DataFrame, or what `read_trials` returned.
        earlier: Gives the values that can't be fitted. By default, the defaults.
        by: The columns whose groups may differ, in place of `condition`.
        usual_seconds: What a trial takes a bot with a `pace` of 1, as a geometric mean.
        on_progress: Is told the share that is done, and what is being done.
        read_options: Those of `read_trials`, such as `map`.
    """
    trials = as_ranked_trials(data, read_options)
    on_progress(0, "Fitting")
    findings = find(Rows.of(trials, several(by)), earlier or People(), usual_seconds)
    for done, estimate in enumerate(findings.estimates.values()):
        on_progress(0.2 + 0.7 * done / len(findings.estimates), "Working out the intervals")
        _ = estimate.interval
    on_progress(0.9, "Simulating")

    frame = findings.rows.frame
    count = frame["participant"].nunique()
    who = counted(count, "simulated participant" if trials.source == "simulated" else "participant")
    changes = findings.changes
    estimated = {n: changes[n] for n, each in findings.estimates.items() if not each.because}
    fitted = Fitted(to=f"{trials.name} ({who})", values=estimated)
    people = changed(findings.earlier, changes | findings.earlier.record_with(fitted))
    return PopulationFit(
        model="population",
        name=trials.name,
        source=trials.source,
        summary=f"Fitted to {counted(len(frame), 'trial')} from {who} in {trials.name}.",
        values={
            "participants": count,
            "trials": len(frame),
            "parameters": tables.parameters(findings),
            "population": people.model_dump(exclude_unset=True),
        },
        parts=[*tables.exhibits(findings), *predictions.parts(findings)],
        notes=[*trials.notes, *findings.rows.notes, *_notes(findings)],
        people=people,
        changes=changes,
        fitted=fitted,
    )


def _notes(findings: Findings) -> Iterator[str]:
    rows = findings.rows
    if findings.speeders:
        yield (
            f"{counted(findings.speeders, 'participant')} took under {RUSHED:.0%} of the usual "
            "time for a trial. They count as speeders, and towards nothing else."
        )
    if (groups := rows.frame["group"].nunique()) > 1:
        yield (
            f"Values average {groups} conditions by their sizes, and spreads are within them. No "
            "difference between the conditions is carried over: for that, plant an effect."
        )
    elif "condition" not in rows.trials.frame and not rows.by:
        yield (
            "No column names a condition. If there were several, their differences count as "
            f"differences between people. {rows.trials.remedy('condition')}"
        )
    if "timed_shown" in rows.frame or findings.earlier.tiring or findings.earlier.skill_by_kind:
        yield (
            "Skill is averaged over kinds of item, and trust over any tiring of advice. A "
            "population's `skill_by_kind` and `tiring` take their place, and aren't fitted here: "
            "`relylab fit engagement` estimates those."
        )
    if "ideal" in findings.changes:
        yield "The earlier people were ideal observers. The fitted ones are not."


def _lines(data: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    """YAML, in which JSON is a way to write any value."""
    for name, value in data.items():
        if isinstance(value, dict) and value:
            yield f"{indent}{name}:"
            yield from _lines(value, f"{indent}  ")
        elif name == "fitted":
            yield f"{indent}{name}:"
            yield from (f"{indent}  - {json.dumps(each, ensure_ascii=False)}" for each in value)
        else:
            yield f"{indent}{name}: {json.dumps(value, ensure_ascii=False)}"
