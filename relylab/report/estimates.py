"""The registry's metrics as a table, as tidy numbers, and as cautions about fragile ones."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import pandas as pd

from relylab import metrics
from relylab.analysis.display import ONCE, decimals
from relylab.analysis.results import Group, Results
from relylab.metrics import Metric
from relylab.metrics.registry.metric import OUTCOMES, Section
from relylab.report.exhibit import number, with_interval
from relylab.report.findings import Findings
from relylab.trials.selection import counted

FEW_TRIALS = 30
FEW_PARTICIPANTS = 20
MOST_NAMED = 4

NO_VALUES = "no trial has the values needed"
_LACKING = {
    "initial": "people gave no answer before the advice",
    **dict.fromkeys(["advice", "final_seen", "final_assigned", "aided"], "people had no advice"),
    **dict.fromkeys(["requested", "delegated", "requests_during"], "people had no such choice"),
    **dict.fromkeys(["dismissed", "ai_off"], "people had no such choice"),
    **dict.fromkeys(["offered", "timed_shown"], "there was no timing policy"),
    "withheld": "no advice was withheld",
}
_BOTH = "it needs both right and wrong answers, on one scale"
_UNDEFINED_BECAUSE: dict[object, str] = {
    metrics.switch: "nobody's first answer differed from advice that they saw",
    metrics.rair: "nobody saw right advice after a wrong first answer",
    metrics.rsr: "nobody saw wrong advice after a right first answer",
    metrics.over_reliance: "no trial that counts had wrong advice",
    metrics.under_reliance: "no trial that counts had right advice",
    metrics.needless_offers: "no advice was shown",
    metrics.errors_reached: "no first answer was wrong",
    metrics.hit_rate: "no right advice was judged",
    metrics.false_alarm_rate: "no wrong advice was judged",
    metrics.weight_of_advice: "nobody saw advice that differed from their first estimate",
    metrics.rescue_rate_helped: "nobody had a chance to rescue after being freed",
    metrics.rescue_rate_unhelped: "nobody had a chance to rescue before being freed",
    metrics.rescue_gain_after_help: "it needs chances both before and after being freed",
    metrics.rescue_latency: "no round followed a trapped partner for long enough",
    metrics.auroc: _BOTH,
    metrics.d_prime: _BOTH,
    metrics.discrimination_gap: _BOTH,
}


def of_section(results: Results, section: str) -> list[Metric]:
    return [metric for metric in results.measures.values() if metric.section == section]


def groups_of(results: Results) -> list[Group]:
    """One condition is the same as all of them."""
    return results.groups if len(results.conditions) > 1 else [results.overall]


def tidy(results: Results, chosen: Sequence[Metric]) -> pd.DataFrame:
    """A row for each metric and group, and each way of estimating it."""
    return pd.DataFrame(
        {"metric": metric.key, "condition": group.name, "estimate": kind, **asdict(found)}
        for metric in chosen
        for group in groups_of(results)
        for kind, estimates in [
            ("pooled", group.metrics),
            ("pooled, allowing for items", group.with_items),
            ("mean of participants", group.participant_means),
        ]
        if (found := estimates.get(metric.key))
    )


def points(findings: Findings, drawn: Sequence[Metric]) -> pd.DataFrame:
    """A row for each participant and metric."""
    if not (findings.has_people and drawn):
        return pd.DataFrame()
    rows = pd.concat(
        group.own_values[[metric.key for metric in drawn]]
        .rename_axis("participant")
        .melt(var_name="metric", ignore_index=False)
        .assign(condition=group.name, estimate="participant")
        for group in findings.groups.values()
    )
    return rows.dropna(subset="value").reset_index()


def table(results: Results, chosen: Sequence[Metric]) -> pd.DataFrame:
    """A row for each metric, and a column for each group."""
    groups = groups_of(results)
    rows = [[_heading(metric), *(_cell(results, metric, g) for g in groups)] for metric in chosen]
    return pd.DataFrame(rows, columns=["Measure", *(group.name for group in groups)])


def how_to_read(results: Results, chosen: Sequence[Metric]) -> str:
    words = "Each value is a mean over participants, whom n counts."
    if all(metric.once for metric in chosen):
        return ONCE
    if not all(metric.per_participant for metric in chosen):
        words = "Each value pools trials, and n is its denominator."
        if results.overall.participant_means:
            words += " “Mean” is the mean of participants' own values, among those who have one."
    if results.shared_items:
        words += (
            " The first interval is about these very items. One marked † also allows "
            "for variation between them, as a claim about such items in general should."
        )
    return words


def cautions(findings: Findings, chosen: Sequence[Metric]) -> Iterator[str]:
    results = findings.results
    groups = list(results.conditions.values()) or [results.overall]
    filled = findings.scores.groupby("group", observed=True).count()
    undefined, thin = defaultdict(list), []
    for metric in chosen:
        found = {group.name: group.metrics[metric.key] for group in groups}
        if empty := [name for name, each in found.items() if math.isnan(each.value)]:
            where = "" if len(empty) == len(groups) else f" in {listed(empty)}"
            counted_there = filled.loc[empty] if results.conditions else filled
            undefined[where, _why_undefined(metric, counted_there)].append(metric.label)
        counts = [each.n for each in found.values() if each.n]
        if counts and min(counts) < FEW_TRIALS and not metric.per_participant:
            thin.append(f"“{metric.label}” ({min(counts)})")
    for (where, reason), labels in undefined.items():
        yield f"{listed([f'“{label}”' for label in labels])} cannot be estimated{where}: {reason}."
    if thin:
        yield f"These rest on under {FEW_TRIALS} trials somewhere, so are fragile: {listed(thin)}."
    yield from few_participants(results)


def few_participants(results: Results) -> Iterator[str]:
    fewest = min(group.participants for group in results.groups)
    if results.overall.participant_means and fewest < FEW_PARTICIPANTS:
        where = "The smallest condition has" if len(results.conditions) > 1 else "The table has"
        effect = "intervals are rough" if fewest > 1 else "its intervals cannot be estimated"
        yield f"{where} just {counted(fewest, 'participant')}, so {effect}."


def _why_undefined(metric: Metric, filled: pd.DataFrame) -> str:
    """`filled` counts each column's values, in the groups where the metric has none."""
    if metric.section in OUTCOMES:
        return "nobody there has a value"
    if metric.section == Section.BOUND:
        return "nobody there gave such answers, or made that choice"
    if lacking := [name for name in metric.needs if name in filled and not filled[name].all()]:
        return _LACKING.get(lacking[0], NO_VALUES)
    return _UNDEFINED_BECAUSE.get(metric.measure, NO_VALUES)


def listed(names: Sequence[str]) -> str:
    """A few names in a sentence.

    >>> listed("abc"), listed("abcdefg")
    ('a, b and c', 'a, b, c and 4 more')
    """
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _heading(metric: Metric) -> str:
    return f"{metric.label}\n{metric.definition.replace('`', '')}"


def _cell(results: Results, metric: Metric, group: Group) -> str:
    style = f"z.{decimals(metric, results.overall.metrics[metric.key].value)}f"
    found = group.metrics[metric.key]
    lines = [with_interval(found.value, found.low, found.high, style)]
    wider = group.with_items.get(metric.key, found)
    if (with_items := with_interval(wider.value, wider.low, wider.high, style)) != lines[0]:
        lines.append(f"†{with_items.splitlines()[-1]}")
    if found.n:
        lines.append(f"n = {found.n:,}")
        if (
            (mean := group.participant_means.get(metric.key))
            and mean.n
            and not metric.per_participant
        ):
            lines.append(f"mean {number(mean.value, style)}")
    return "\n".join(lines)
