"""When advice came under each timing policy, what came of it, and how that changed over trials."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from relylab.analysis.display import UNDEFINED
from relylab.analysis.groups import natural_order
from relylab.analysis.scored import about_order
from relylab.metrics import METRICS, Metric
from relylab.metrics.registry.metric import Section
from relylab.naming import kind_key
from relylab.report import estimates
from relylab.report.chapters.learning import curves
from relylab.report.chapters.learning.bins import position_bins
from relylab.report.chapters.learning.cells import by_cell
from relylab.report.exhibit import Exhibit, Missing, with_interval
from relylab.report.findings import Findings
from relylab.trials.cells import as_text

KIND = "item_kind"
MOST_KINDS = 12
SHOWN = replace(METRICS["offer_rate"], key="shown_rate", needs=("timed_shown",))
BY_KIND = {
    "offer_rate": "Offered",
    "shown_rate": "Shown",
    "accuracy_initial": "First answer right",
    "accuracy_final": "Final answer right",
}
OVER_TRIALS = {
    "offer_rate": ("Offered advice", curves.SHARE_OF_TRIALS),
    "accuracy_final": curves.MEASURES["accuracy_final"],
    "dismissal_rate": ("Dismissed the advice", "Share of the advice shown"),
    "ai_off_rate": ("Had the AI off", curves.SHARE_OF_TRIALS),
}


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    results = findings.results
    if not (rates := estimates.of_section(results, Section.TIMING)):
        return
    listed = [*filter(None, [results.measures.get("accuracy_final")]), *rates]
    yield Exhibit(
        "timing",
        "Offers, and what people did with them",
        estimates.how_to_read(results, listed),
        data=estimates.tidy(results, listed),
        table=estimates.table(results, listed),
        cautions=[*estimates.cautions(findings, rates), *_about_first_answers(findings)],
    )
    scores = findings.scores_by_condition
    yield from _by_kind(findings, scores)
    if findings.has_people:
        yield from _over_trials(findings, scores)


def _about_first_answers(findings: Findings) -> Iterator[str]:
    if findings.has("timed_shown") and not (findings.has("initial") or findings.trials.estimates):
        yield "With no answer before the advice, there is no telling which offers were needless."


def _measured(findings: Findings, keys: list[str]) -> list[Metric]:
    known = dict(findings.results.measures)
    if findings.has("timed_shown"):
        known[SHOWN.key] = SHOWN
    return [known[key] for key in keys if key in known]


def _by_kind(findings: Findings, scores: pd.DataFrame) -> Iterator[Exhibit | Missing]:
    title, frame = "Offers and accuracy by kind of item", findings.trials.frame
    if KIND not in frame or not (metrics := _measured(findings, list(BY_KIND))):
        return
    typed = as_text(frame[KIND])
    kinds = typed.groupby(typed.map(kind_key)).transform("first")
    names = sorted(set(kinds) - {""}, key=natural_order)
    if len(names) > MOST_KINDS:
        yield Missing(title, f"There are {len(names):,} kinds, and it lists up to {MOST_KINDS}.")
    elif len(names) > 1:
        ordered = kinds.mask(kinds == "").astype(pd.CategoricalDtype(names))
        cells = by_cell(scores.assign(kind=ordered), ["condition", "kind"], metrics)
        yield Exhibit(
            "timing-by-kind",
            title,
            "Each value is a share of the trials of that kind. “Offered” is the policy's decision, "
            "and “shown” leaves out the offers that went unseen, as with the AI off. The 95% "
            "intervals resample participants, and take the items as fixed.",
            cells,
            table=_table(cells, list(findings.groups)),
        )


def _table(cells: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    rows = []
    for condition in conditions:
        for kind, own in cells[cells["condition"] == condition].groupby("kind", sort=False):
            found = own[["measure", "value", "low", "high"]].to_numpy()
            texts = {BY_KIND[key]: with_interval(*estimate) for key, *estimate in found}
            rows.append({"Condition": condition, "Kind": kind, **texts})
    columns = ["Condition", "Kind", *(BY_KIND[key] for key in cells["measure"].unique())]
    table = pd.DataFrame(rows, columns=columns).fillna(UNDEFINED)
    table["Condition"] = table["Condition"].mask(table["Condition"].duplicated(), "")
    return table if len(conditions) > 1 else table.drop(columns="Condition")


def _over_trials(findings: Findings, scores: pd.DataFrame) -> Iterator[Exhibit]:
    scores, metrics = scores.join(position_bins(scores)), _measured(findings, list(OVER_TRIALS))
    found = by_cell(scores, ["condition", "first", "last"], metrics)
    if found["first"].nunique() > 1:
        names = list(findings.groups)
        yield Exhibit(
            "timing-over-trials",
            "Offers and engagement over trials",
            curves.how_to_read(names),
            found,
            draw=partial(curves.draw, found, names, OVER_TRIALS),
            cautions=[*about_order(findings.trials), *_about_dismissals(findings)],
        )


def _about_dismissals(findings: Findings) -> Iterator[str]:
    if findings.has("dismissed", "ai_off") and findings.scores["ai_off"].any():
        yield (
            "Whoever has the AI off has nothing to dismiss, so dismissals come from those who "
            "still have it on."
        )
