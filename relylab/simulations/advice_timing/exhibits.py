"""The tables and figures of the policies' comparison."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from relylab.models.engagement.evaluation import Course
from relylab.report import figures
from relylab.report.exhibit import Exhibit, number
from relylab.simulations.advice_timing.comparing import AS_WELL
from relylab.simulations.advice_timing.setting import Setting

LOOKS: dict[str, dict[str, Any]] = {
    "never": {"color": figures.GREY, "marker": "o"},
    "always": {"color": figures.VERMILION, "marker": "s"},
    "random": {"color": figures.ORANGE, "marker": "^"},
    "by_kind": {"color": figures.GREEN, "marker": "D"},
    "confidence": {"color": figures.PURPLE, "marker": "v"},
    "pomdp": {"color": figures.BLUE, "marker": "P"},
    "pomdp_as_assumed": {"color": figures.SKY, "marker": "X"},
}
RULES = {"never": "Never", "always": "Always", "by_kind": "By kind"}
LEFT: dict[str, Any] = {
    "xytext": (-7, 0),
    "textcoords": "offset points",
    "ha": "right",
    "va": "center",
}
MOST_KINDS_LISTED = 3
LINE_WIDTH = 0.01  # as a share of the axis of engagement
DASH = 5


def _labels(setting: Setting) -> dict[str, str]:
    return RULES | {
        "random": f"Random, {setting.given.random_rate:.0%}",
        "confidence": f"Confidence ≥ {setting.given.threshold:g}",
        "pomdp": "POMDP",
        "pomdp_as_assumed": "POMDP, as assumed",
    }


def by_policy(setting: Setting, policies: pd.DataFrame, bound: float) -> Exhibit:
    labels = policies.index.map(_labels(setting))
    offered = pd.DataFrame(list(policies["offered"]), policies.index)
    shares = offered.map(partial(number, style=".0%"))
    listed = len(setting.kinds) <= MOST_KINDS_LISTED
    table = pd.DataFrame(
        {
            "Policy": labels,
            "Accuracy": policies["accuracy"].map(partial(number, style=".4f")),
            **({"Offers by kind": shares.agg(" / ".join, axis="columns")} if listed else {}),
            "Final engagement": policies["final_engagement"].map(number),
            "Switched off": policies["switched_off"].map(number),
        }
    )
    table.loc["bound"] = ["Upper bound", number(bound, ".4f"), *[""] * (table.shape[1] - 2)]
    data = policies.drop(columns="offered").join(offered.add_prefix("offered_")).assign(bound=bound)
    return Exhibit(
        "advice-timing-accuracy",
        f"Accuracy by policy{f' (kinds: {_kinds(setting)})' if listed else ''}",
        f"The share of final answers that are correct. The rule by kind offers on "
        f"{', '.join(setting.offer_on) or 'no'} items. The rules' figures are exact, and the "
        f"POMDP's are from {setting.given.people:,} simulated people. The bound is what a planner "
        "who could see engagement would reach. Switched off is the share who end at an engagement "
        "of 0. Giving the adviser a confidence is relylab's extension: it is calibrated, with an "
        f"AUROC of {setting.given.auroc:g}.",
        data.reset_index(),
        draw=partial(_draw_accuracy, policies["accuracy"], list(labels), bound),
        table=table,
    )


def _kinds(setting: Setting) -> str:
    return " / ".join(setting.kinds)


def _draw_accuracy(accuracy: pd.Series, labels: list[str], bound: float, figure: Figure) -> None:
    (axes,) = figures.panels(figure, [""], height=0.3 * len(labels) + 0.4)
    for row, (policy, value) in enumerate(accuracy.items()):
        axes.plot(value, row, markersize=6, **LOOKS[str(policy)])
        axes.annotate(f"{value:.1%}", (value, row), backgroundcolor="white", zorder=1, **LEFT)
    axes.axvline(bound, label="Upper bound", **figures.GUIDE)
    low, high = accuracy.min(), max(accuracy.max(), bound)
    span = max(high - low, 0.02)
    axes.set_xlim(low - 0.2 * span, high + 0.06 * span)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel="Accuracy of final answers")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    figures.legend(figure)


def over_trials(setting: Setting, courses: Mapping[str, Course]) -> Exhibit:
    data = pd.concat(
        pd.DataFrame({"engagement": each.engagement, "switched_off": each.switched_off})
        .reset_index(names="trial")
        .assign(policy=policy)
        for policy, each in courses.items()
    )
    return Exhibit(
        "advice-timing-engagement",
        "Engagement over the trials",
        "Engagement is the chance of attending to advice. It rises when attended advice mends an "
        "error, and falls when it is needless or wrong. Someone at 0 has switched off for good. "
        "Near the end, the POMDP may spend engagement that it has no more use for. Lines that "
        "coincide take turns in dashes, as Always and Confidence do if the advice is never wrong.",
        data[["policy", "trial", "engagement", "switched_off"]].reset_index(drop=True),
        draw=partial(_draw_courses, data, _labels(setting)),
    )


def _draw_courses(data: pd.DataFrame, labels: Mapping[str, str], figure: Figure) -> None:
    titles = {"engagement": "Mean engagement", "switched_off": "Share who have switched off"}
    grid = figures.panels(figure, list(titles.values()), columns=2, height=2.7, sharey=True)
    for axes, column in zip(grid, titles, strict=True):
        lines = data.pivot(index="trial", columns="policy", values=column)[data["policy"].unique()]
        styles = _taking_turns(lines)
        for place, policy in enumerate(lines.columns):
            look, every = LOOKS[policy] | styles[policy], (0.035 * place, 0.25)
            axes.plot(lines.index, lines[policy], label=labels[policy], markevery=every, **look)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    grid[0].set_ylim(-0.03, 1.03)
    figure.supxlabel("Trials done")
    figures.legend(figure, columns=len(LOOKS))
    for sample in figure.legends[0].get_lines():
        sample.set_linestyle("-")  # the dashes differ between the panels


def _taking_turns(lines: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each line's style. Those that would hide each other have dashes in each other's gaps."""
    bundles: dict[str, list[str]] = {}
    for name in lines.columns:
        near = (each for each in bundles if (lines[each] - lines[name]).abs().max() < LINE_WIDTH)
        bundles.setdefault(next(near, name), []).append(name)
    return {
        name: {"linestyle": (DASH * turn, (DASH, DASH * others))} if others else {}
        for bundle in bundles.values()
        for others in [len(bundle) - 1]
        for turn, name in enumerate(bundle)
    }


def under_mistakes(setting: Setting, mistakes: pd.DataFrame, policies: pd.DataFrame) -> Exhibit:
    simple = policies["accuracy"][list(RULES)]
    rule = _labels(setting)[str(simple.idxmax())]
    table = {
        "The planner assumes": mistakes["assumption"],
        "Accuracy": mistakes["accuracy"].map(partial(number, style=".4f")),
        "Below bound": mistakes["below_bound"].map(partial(number, style="z.4f")),
        f"Against {rule.lower()}": (mistakes["accuracy"] - simple.max()).map("{:+z.4f}".format),
    }
    return Exhibit(
        "advice-timing-wrong-assumptions",
        "The POMDP policy when its assumptions are wrong",
        "The people stay as they are, and the planner is wrong about one thing at a time. The "
        "last column compares it with the best of never, always and by kind, which is chosen "
        "knowing the truth. The options that begin with --assume try any other mistake.",
        mistakes,
        table=pd.DataFrame(table),
    )


def where_planning_wins(setting: Setting, cells: pd.DataFrame) -> Exhibit:
    verdicts = cells["best_rule"].where(cells["gain"].round(3) <= AS_WELL, "pomdp")
    names = {rule: f"{label} does as well" for rule, label in RULES.items()}
    names["pomdp"] = "Planning wins"
    gains = cells["gain"].groupby(verdicts).agg(["size", "max"]).reindex(list(names)).dropna()
    table = {
        "Where": gains.index.map(names),
        "Pairs of accuracies": gains["size"].astype(int).astype(str),
        "Largest gain, in points": (100 * gains["max"]).map(partial(number, style="z.1f")),
    }
    return Exhibit(
        "advice-timing-map",
        "Where a simple rule does as well as planning",
        "Each square has other unaided accuracies, with the remaining parameters as set. Its "
        "number is the POMDP's gain in percentage points over the best of never, always and by "
        f"kind. Within {100 * AS_WELL:g} points, that rule is said to do as well. Any further "
        "kinds keep their places between the easiest and the hardest. The ring marks the "
        "accuracies that were set.",
        cells,
        draw=partial(_draw_map, cells.assign(verdict=verdicts), names, setting),
        table=pd.DataFrame(table),
    )


def _draw_map(
    cells: pd.DataFrame, names: Mapping[str, str], setting: Setting, figure: Figure
) -> None:
    (axes,) = figures.panels(figure, [""], height=4.2)
    side = np.diff(cells["easiest"].unique())[0]
    for verdict, label in names.items():
        own, wins = cells[cells["verdict"] == verdict], verdict == "pomdp"
        if own.empty:
            continue
        colour = to_rgba(LOOKS[verdict]["color"], 1 if wins else 0.3)
        look: dict[str, Any] = {"color": colour, "edgecolor": "white", "label": label}
        axes.bar(own["easiest"], side, side, own["hardest"] - side / 2, **look)
        for x, y, gain in own[["easiest", "hardest", "gain"]].to_numpy():
            style = {"color": "white" if wins else figures.BLACK, "size": min(8, 125 * side)}
            axes.text(x, y, f"{100 * gain:z.1f}", ha="center", va="center", **style)
    here = max(setting.model.unaided), min(setting.model.unaided)
    axes.plot(*here, "o", markersize=17, fillstyle="none", color=figures.BLACK, clip_on=False)
    axes.set_xlabel("Unaided accuracy on the easiest kind of item")
    axes.set_ylabel("Unaided accuracy on the hardest kind")
    axes.margins(0.01)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="upper left", title="Numbers: planning's gain, in points", alignment="left")
