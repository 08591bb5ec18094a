"""Differences between conditions, and the main effects and interactions of crossed factors."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relylab.analysis.display import decimals
from relylab.analysis.results import Results
from relylab.metrics import METRICS
from relylab.metrics.registry.metric import Section
from relylab.naming import ASKED, OUTCOME
from relylab.report import estimates, figures
from relylab.report.exhibit import Exhibit, Missing, stated_p, with_interval
from relylab.report.findings import Findings

MOST_PAIRS_LISTED = 6
MOST_DRAWN = 6
MOST_OUTCOMES = 2  # among those
FEW_ITEMS = 10
# The first of these that a table has are drawn. Its others are only listed.
HEADLINES = (
    *("bound_final_accuracy", "bound_final_mae"),
    *("accuracy_final", "final_mae", "judgement_accuracy", "request_rate", "delegation_rate"),
    *("needless_offer_rate", "dismissal_rate", "ai_off_rate"),
    *("weight_of_advice", "switch", "over_reliance", "over_reliance_added"),
    *("under_reliance", "calibration_gap"),
    *("discrimination_gap", "reward_rate_during", "reward_rate_after", "reward_rate_gain"),
    *("puzzle_accuracy_after", "puzzle_seconds_after", "requests_per_participant_during"),
    *("team_score", "person_share", "observer_rescue_rate", "rescue_rate", "rescue_latency"),
    *("team_tokens", "gain_over_person", "agreement", "final_brier"),
)


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    results = findings.results
    if not results.contrasts["value"].notna().any():
        if results.differences:
            yield Missing(
                "Differences between conditions", "No measure has a value in two of them."
            )
        return
    what = "Each is one condition's pooled value minus another's."
    yield from exhibits(findings, results.contrasts, results.effects, what=what)


def exhibits(
    findings: Findings, pairs: pd.DataFrame, effects: pd.DataFrame, what: str, effects_on: str = ""
) -> Iterator[Exhibit]:
    """`contrasts` and `effects`, of the metrics' values or of their slopes."""
    results = findings.results
    if not pairs["value"].notna().any():
        return
    pairs = from_reference(pairs, findings.against)
    pairs["label"] = pairs["condition"] + " − " + pairs["against"]
    shown = pairs
    if pairs["label"].nunique() > MOST_PAIRS_LISTED:
        shown = pairs[pairs["against"] == findings.against]
        what += " The CSV file has every pair."
    yield _exhibit(results, "contrasts", "Differences between conditions", what, pairs, shown)

    if effects["value"].notna().any():
        effects["label"] = effects["factor"] + "\n" + effects["comparison"]
        what = (
            "A main effect compares two levels of a factor, with the other factors' cells weighted "
            "equally. An interaction is a difference between such differences. Both are on the "
            f"measure's own scale, not in log-odds. {effects_on}"
        ).strip()
        yield _exhibit(results, "effects", "Main effects and interactions", what, effects, effects)


def from_reference(pairs: pd.DataFrame, against: str | None) -> pd.DataFrame:
    """The same pairs, turned so that the reference condition is always the one subtracted."""
    turned = pairs.assign(
        condition=pairs["against"],
        against=pairs["condition"],
        value=-pairs["value"],
        low=-pairs["high"],
        high=-pairs["low"],
    )
    backwards = pairs["condition"] == against
    pairs = pd.concat([pairs[~backwards], turned[backwards]]).sort_index()
    return pairs.sort_values("against", key=lambda names: names != against, kind="stable")


def _exhibit(
    results: Results, name: str, title: str, what: str, every: pd.DataFrame, shown: pd.DataFrame
) -> Exhibit:
    shown = shown.dropna(subset="value")
    cautions = list(estimates.few_participants(results))
    baselines = {metric.baseline for metric in METRICS.values()}
    if (every["p_adjusted"][every["metric"].isin(baselines)] < 0.05).any():
        cautions.append(
            "Unaided baselines differ, so a difference in agreement or over-reliance isn't all due "
            "to how people used the advice. Compare what the advice added, or switching."
        )
    if 0 < results.shared_items < FEW_ITEMS:
        cautions.append(
            f"Only {results.shared_items} items are shared, so their variance is rough."
        )
    listed = list(shown["metric"].unique())
    if len(drawn := headlines(results, listed)) < len(listed):
        what += f" The figure has {len(drawn)} of the table's {len(listed)} measures."
    return Exhibit(
        name,
        title,
        " ".join([what, *_method(results, every)]),
        data=every.drop(columns="label"),
        draw=partial(_draw, results, shown) if len(shown) else None,
        table=_table(results, shown),
        cautions=cautions,
    )


def _method(results: Results, rows: pd.DataFrame) -> Iterator[str]:
    if rows["paired"].any():
        yield "They are paired as far as the same people are on both sides."
    if results.shared_items:
        yield (
            f"People shared {results.shared_items:,} items, so intervals and p-values allow for "
            "variation between items as well as between participants (two-way clustering)."
        )
    else:
        yield "No item is known to repeat across people, so they allow for participants only."
    names = rows["metric"].map(lambda key: results.measures[key].family.lower())
    sizes = rows["p"].groupby(names, sort=False).count()
    if families := [f"{name} ({size})" for name, size in sizes.items() if size]:
        yield (
            "The p-values are two-sided, and adjusted by Holm's method for the number of tests in "
            f"each family: {'; '.join(families)}. The intervals are not adjusted, and the CSV "
            "file has the unadjusted p-values too."
        )


def _table(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    cells: dict[str, dict[str, str]] = {}
    for row in rows.to_dict("records"):
        key, p = row["metric"], row["p_adjusted"]
        style = f"+z.{decimals(results.measures[key], results.overall.metrics[key].value)}f"
        text = with_interval(row["value"], row["low"], row["high"], style)
        if not pd.isna(p):
            text += f"\nadj. {stated_p(p)}"
        cells.setdefault(row["label"], {})[key] = text
    listed = [key for key in results.measures if key in set(rows["metric"])]
    table = pd.DataFrame(cells, listed).fillna("–")
    table.insert(0, "Measure", [_name(results, key) for key in table.index])
    return table


def _name(results: Results, key: str) -> str:
    metric = results.measures[key]
    is_unique = sum(other.label == metric.label for other in METRICS.values()) <= 1
    return metric.label if is_unique else f"{metric.label}\n{metric.section}"


def headlines(results: Results, present: list[str]) -> list[str]:
    # Where people chose when to look, only reliance as assigned is a randomised comparison.
    wanted = (f"{key}_as_assigned" if f"{key}_as_assigned" in present else key for key in HEADLINES)
    usual = [key for key in wanted if key in present]
    if any(key.startswith("bound_") for key in usual):  # the others pool blocks that may differ
        usual = [key for key in usual if not key.startswith(("accuracy", "final", "gain"))]
    # A trait that is a moderator isn't expected to differ.
    traits = {OUTCOME + name for name in results.moderators}
    own = [key for key in present if key not in METRICS and key not in traits]
    scores = [key for key in own if results.measures[key].section == Section.SCORES]
    asked = [key for key in own if key.startswith(ASKED)]
    chosen = [*scores[:MOST_OUTCOMES], *asked][:MOST_OUTCOMES]
    usual = usual[: MOST_DRAWN - len(chosen)]
    leading = [key for key in chosen if key.endswith("=ai")]
    return list(dict.fromkeys([*leading, *usual, *chosen])) or present[:MOST_DRAWN]


def _draw(results: Results, rows: pd.DataFrame, figure: Figure) -> None:
    keys = headlines(results, list(rows["metric"].unique()))
    labels = {label: place for place, label in enumerate(rows["label"].unique())}
    names = _short_names(list(labels))
    lines = 1 + max(name.count("\n") for name in names)
    grid = figures.panels(
        figure,
        [""] * len(keys),
        columns=2 if len(keys) == 4 else 3,
        height=0.8 + len(labels) * (0.1 + 0.13 * lines),
        sharey=True,
    )
    for axes, key in zip(grid, keys, strict=True):
        own = rows[rows["metric"] == key]
        places, clear = own["label"].map(labels), own["p_adjusted"] < 0.05
        axes.axvline(0, **figures.GUIDE)
        axes.hlines(places, own["low"], own["high"], figures.BLUE)
        for which, fill, label in [(clear, figures.BLUE, "< .05"), (~clear, "white", "≥ .05")]:
            look = {"color": figures.BLUE, "mfc": fill, "label": f"Adjusted p {label}"}
            axes.plot(own["value"][which], places[which], "o", **look)  # type: ignore[arg-type]
        axes.set_title(figures.wrapped(title_of(results, key), 24))
        axes.set_yticks(range(len(labels)), names)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    figure.supxlabel("Difference, with its 95% interval")
    figures.legend(figure)


def title_of(results: Results, key: str) -> str:
    return results.measures[key].title


def _short_names(labels: list[str]) -> list[str]:
    """An interaction needs no levels where it is its factors' only one."""
    factors = [label.partition("\n")[0] for label in labels]
    short = [
        name if " × " in name and factors.count(name) == 1 else label
        for name, label in zip(factors, labels, strict=True)
    ]
    return ["\n".join(figures.wrapped(line, 28) for line in name.splitlines()) for name in short]
