"""The tables and figures of `fit expert-query`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import bdtrc

from relylab.fits.expert_query.comparison import METHOD, RIVALS, calibration_error
from relylab.fits.expert_query.findings import MARGIN, TO_A_LEAD, Findings
from relylab.report import figures
from relylab.report.exhibit import Exhibit, Missing, number, with_interval
from relylab.trials.selection import counted

CURVE = "Error against queries"
NAMES = {
    METHOD: "Most informative expert first",
    "random_order": "Random order until certain",
    TO_A_LEAD: "Random order until a class leads",
    "random_order_with_stopping": "Random order, same stopping rule",
    "exchangeable_experts": "Exchangeable experts (our version)",
    "confusion_matrices": "Confusion matrices (our version)",
    "classifier": "Classifier alone",
    "best_expert": "Best single expert",
}
POINTS: dict[str, dict[str, Any]] = {
    "random_order": {"color": figures.BLACK, "marker": "*", "markersize": 10},
    "classifier": figures.AI | {"markersize": 6},
    "best_expert": {"color": figures.BLACK, "marker": "P", "markersize": 7},
}
MOST_PAIRS_LISTED = 21


def of_replay(found: Findings) -> list[Exhibit | Missing]:
    return [_curve(found), _baselines(found), _calibration(found), _asked(found)]


def _curve(found: Findings) -> Exhibit:
    curve = found.curve()
    points = pd.DataFrame({"method": key, **each} for key, each in found.points.items())
    by_lead = found.by_lead.assign(method=TO_A_LEAD)
    cells = {
        "threshold": _thresholds(found),
        "queries per item": [number(each, ".2f") for each in curve["queries"]],
        "error": [number(each, ".1%") for each in curve["error"]],
        "after the warm-up": [number(each, ".1%") for each in curve["error_after_warm_up"]],
        "saved at equal error": [
            number(found.saved_on_random(queries, error), "z.0%")
            for queries, error in zip(curve["queries"], curve["error"], strict=True)
        ],
    }
    return Exhibit(
        "error-against-queries",
        CURVE,
        f"Items arrive one at a time. Every expert labels the first {found.warm_up}, which count "
        "towards the queries. For each later one, the model asks whoever would tell it most, and "
        "stops once its chance of missing the consensus is within the threshold. It learns only "
        "from the labels it asked for. An answer is an error unless it is one of the whole "
        "panel's most common votes. What is saved is a share of the queries of random order, "
        "which stops once a class leads, by as little as makes the same error."
        + (f" Each point is the mean of {found.repeats} replays." if found.repeats > 1 else ""),
        pd.concat([found.comparison.curves, by_lead, points], ignore_index=True),
        draw=partial(_draw_curve, found),
        table=pd.DataFrame(cells),
        cautions=list(_about_curve(found)),
    )


def _thresholds(found: Findings) -> list[str]:
    return [f"{100 * each:g}%" for each in found.curve()["threshold"]]


def _about_curve(found: Findings) -> Iterator[str]:
    later, curve = len(found.votes) - found.warm_up, found.curve()
    errors = (curve["error_after_warm_up"] * later).round()
    if (over := bdtrc(errors - 1, later, curve["threshold"]) < 0.05).any():
        yield (
            f"At {', '.join(np.array(_thresholds(found))[over])}, the error is over the threshold "
            "by more than chance explains. The model is too sure of this panel, so use a stricter "
            "threshold or a longer warm-up."
        )
    if found.saving["threshold"] > 0:
        yield (
            f"Zero observed error is no guarantee. With none in {counted(later, 'item')}, the "
            f"true rate could still be {1 - 0.05 ** (1 / later):.1%} (95% bound)."
        )
    if found.ties:
        yield (
            f"The panel is tied on {counted(found.ties, 'item')}, where any of the leading classes "
            "counts as right."
        )


def _baselines(found: Findings) -> Exhibit:
    matches = found.matches
    names = NAMES | {"best_expert": f"Best single expert ({found.points['best_expert']['name']})"}
    cells = {
        "queries per item": [names[key] for key in matches.index],
        "at error": [number(each, ".1%") for each in matches["error"]],
        "baseline": [number(each, ".2f") for each in matches["queries"]],
        "method": [number(each, ".2f") for each in matches["method_queries"]],
        "saved": [number(each, "z.0%") for each in matches["share"]],
    }
    return Exhibit(
        "baselines",
        "Baselines, at equal error",
        "Each row has the fewest queries that the baseline and the method need, at no more than "
        "that error. The method's are interpolated between the thresholds that were tried, and "
        "left out if the baseline is cheaper but errs more than any of them. The best expert is "
        "picked in hindsight. The three baselines with a threshold have the method's warm-up, but "
        "learn from more labels than they are charged for. All are relylab's own, and two follow "
        "published methods loosely.",
        matches.reset_index(),
        table=pd.DataFrame(cells),
        cautions=list(_about_baselines(found)),
    )


def _about_baselines(found: Findings) -> Iterator[str]:
    yield (
        "The method, and each baseline with a choice of stops, gets its cheapest stop in "
        "hindsight. One item can move that a long way"
        + (", so check a close result with --repeats." if found.repeats == 1 else ".")
    )
    if found.as_good:
        names = "; ".join(NAMES[key].lower() for key in found.as_good)
        yield f"As good as the method (to within {MARGIN:.0%}) or better: {names}."
    if "random_order_with_stopping" in found.as_good:
        yield (
            "The same model does as well when it asks at random, so choosing the expert gained "
            "nothing here. Any saving comes from knowing when to stop."
        )


def verdict(found: Findings) -> str:
    """For the summary: against random order, and against the best baseline."""
    exact = found.matches[found.matches["error"] == 0]["queries"]
    best, share = str(exact.idxmin()), found.saving["share"]
    queries, standing = found.saving["queries"], ""
    if best in found.as_good:
        better = exact[best] < (1 - MARGIN) * queries
        standing = f", so it does {'better than' if better else 'about as well as'} the method"
    return (
        "At equal error (none, with each stop picked in hindsight), the method needs "
        f"{queries:.2f} queries per item and random order {exact[TO_A_LEAD]:.2f}, "
        + (f"a saving of {share:.0%}. " if share >= 0.005 else "so nothing is saved. ")
        + f"The best baseline, “{NAMES[best].lower()}”, needs {exact[best]:.2f}{standing}."
    )


def _draw_curve(found: Findings, figure: Figure) -> None:
    whole, close = figures.panels(figure, ["All", "Close up"], height=2.9)
    for axes in whole, close:
        for place, method in enumerate([METHOD, *RIVALS]):
            curve = found.curve(method)
            look = {"zorder": 4, "linewidth": 2} if method == METHOD else {"linewidth": 0.8}
            style: dict[str, Any] = figures.series(place) | {"markersize": 3 if place else 5} | look
            axes.plot(curve["queries"], curve["error"], label=NAMES[method], **style)
        name, by_lead = NAMES[TO_A_LEAD], found.by_lead
        axes.plot(by_lead["queries"], by_lead["error"], "k.:", linewidth=1, label=name)
        for key, each in found.points.items():
            style = POINTS[key] | {"linestyle": "", "label": NAMES[key], "zorder": 5}
            axes.plot(each["queries"], each["error"], **style)
        axes.set_xlabel("Queries per item")
        _in_percent(axes)
    whole.set_ylabel("Error against the whole panel")
    curve = found.curve()
    top = max(0.01, 1.3 * curve["error"][curve["threshold"] <= 0.05].max())
    curves = found.comparison.curves
    near = [*curves["queries"][curves["error"] <= top], found.random_order]
    close.set(xlim=(min(near) - 0.15, max(near) + 0.1), ylim=(-top / 20, top))
    figures.legend(figure, columns=3)


def _in_percent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%")
    axes.grid(axis="y")


def _calibration(found: Findings) -> Exhibit:
    bins = found.bins
    cells = {
        "certainty": [
            f"{a:.0%} to {b:.0%}" for a, b in zip(bins["low"], bins["high"], strict=True)
        ],
        "forecasts": [f"{each:,}" for each in bins["forecasts"]],
        "mean certainty": [number(each, ".1%") for each in bins["certainty"]],
        "right": [number(each, ".1%") for each in bins["right"]],
    }
    return Exhibit(
        "consensus-calibration",
        "Calibration of the consensus",
        "Before each query at a threshold of 0, the model gives its likeliest consensus a "
        "probability. These forecasts are grouped by it, beside the share that came true. Tied "
        "classes share the credit. One item makes several forecasts, so they are not independent. "
        f"The mean gap is {100 * calibration_error(bins):.1f} percentage points.",
        bins,
        draw=partial(_draw_calibration, bins.dropna()),
        table=pd.DataFrame(cells),
    )


def _draw_calibration(bins: pd.DataFrame, figure: Figure) -> None:
    (axes,) = figures.panels(figure, [""], height=3.2)
    axes.axline((1, 1), slope=1, label="Perfect calibration", **figures.GUIDE)
    axes.plot(bins["certainty"], bins["right"], linewidth=0.8, color=figures.BLUE)
    sizes = 8 + 90 * bins["forecasts"] / bins["forecasts"].max()
    label = "Forecasts (more, if larger)"
    axes.scatter(bins["certainty"], bins["right"], sizes, figures.BLUE, label=label)
    ends = (min(bins["certainty"].min(), bins["right"].min()) - 0.04, 1.02)
    axes.set(xlabel="Certainty", ylabel="Share right", xlim=ends, ylim=ends)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _in_percent(axes)
    figures.legend(figure)


def _asked(found: Findings) -> Exhibit:
    asked, thresholds = found.comparison.asked, found.curve()["threshold"].to_numpy()
    experts, agreement = found.panel.experts, 1 - found.alone[1]
    # The thresholds nearest to these, or a long list would make the table too wide.
    shown = sorted({int(np.abs(thresholds - each).argmin()) for each in (0.05, 0.01, 0)})
    shares = {f"asked at {_thresholds(found)[place]}": asked[place] for place in shown}
    cells = {"agrees with the consensus": agreement} | shares
    data = {
        "expert": np.tile(experts, len(thresholds)),
        "threshold": thresholds.repeat(len(experts)),
        "asked": asked.ravel(),
        "agreement": np.tile(agreement, len(thresholds)),
    }
    return Exhibit(
        "experts-asked",
        "How often each expert is asked",
        "The share of items after the warm-up on which each expert was asked, by threshold.",
        pd.DataFrame(data),
        draw=partial(_draw_asked, experts, shares),
        table=pd.DataFrame(
            {"expert": experts} | {key: [f"{x:.0%}" for x in each] for key, each in cells.items()}
        ),
    )


def _draw_asked(experts: list[str], shares: dict[str, Any], figure: Figure) -> None:
    (axes,) = figures.panels(figure, [""], height=0.7 + 0.32 * len(experts))
    for place, (name, each) in enumerate(shares.items()):
        rows = np.arange(len(experts)) + 0.2 * (place - (len(shares) - 1) / 2)
        axes.plot(each, rows, linestyle="", label=name.capitalize(), **figures.series(place))
    axes.set_yticks(range(len(experts)), [figures.wrapped(name) for name in experts])
    axes.set(xlabel="Share of items", ylabel="Expert")
    axes.set(xlim=(-0.03, 1.03), ylim=(len(experts) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    figures.legend(figure)


def correlations(pairs: pd.DataFrame) -> Exhibit:
    square = pairs.pivot(index="second", columns="first", values="correlation")
    square = square.reindex(index=pairs["second"].unique(), columns=pairs["first"].unique())
    if len(pairs) <= MOST_PAIRS_LISTED:
        ends = pairs[["correlation", "low", "high"]].to_numpy()
        cells = pd.DataFrame({"": pairs["first"] + " and " + pairs["second"]})
        cells["correlation"] = [with_interval(mean, low, high, "z.2f") for mean, low, high in ends]
    else:
        cells = square.map(lambda each: "" if np.isnan(each) else f"{each:z.2f}")
        cells = cells.rename(columns=lambda name: name.removeprefix("expert "))
        cells = cells.rename_axis(index="", columns=None).reset_index()
    return Exhibit(
        "correlations",
        "Fitted correlations",
        "Between the classifier's log-ratios and the experts' hidden ones, in a fit to all the "
        "labels. They are posterior means, with rough 90% intervals. Experts who are closely "
        "correlated say much the same, so one can stand in for the other.",
        pairs,
        draw=partial(_draw_correlations, square),
        table=cells,
    )


def _draw_correlations(square: pd.DataFrame, figure: Figure) -> None:
    count = len(square)
    (axes,) = figures.panels(figure, [""], height=min(1.4 + 0.4 * count, 4.4))
    image = axes.imshow(square, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(square.to_numpy()):
        if np.isfinite(value) and count <= 12:
            colour = "white" if abs(value) > 0.6 else figures.BLACK
            axes.text(column, row, f"{value:z.2f}", ha="center", va="center", color=colour, size=7)
    across = [figures.wrapped(name) for name in square.columns]
    axes.set_xticks(range(count), across, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(count), [figures.wrapped(name) for name in square.index])
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="Correlation")


def consensus(items: pd.DataFrame) -> Exhibit:
    groups = items.groupby(items["consensus"].fillna("(a tie)"))
    predicted = items["certainty"].where(items["status"] == "predicted")
    cells = [
        {
            "consensus": name,
            "items": f"{len(own):,}",
            "counted": f"{predicted[own.index].isna().sum():,}",
            "predicted": f"{predicted[own.index].count():,}",
            "least certainty": number(predicted[own.index].min(), ".1%"),
        }
        for name, own in groups
    ]
    return Exhibit(
        "consensus",
        "Each item's consensus",
        "It is counted if the blank labels could not change it, and otherwise predicted. The CSV "
        "file has a row for each item, with the chance of each consensus and of each label that "
        "is blank.",
        items,
        table=pd.DataFrame(cells),
    )
