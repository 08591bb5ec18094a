"""Learning curves, and the change from early to late trials."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.cautions import FEW_PARTICIPANTS
from relylab.analysis.scored import about_order
from relylab.metrics import METRICS, Metric
from relylab.report import figures
from relylab.report.chapters.learning import drawing
from relylab.report.chapters.learning.bins import position_bins
from relylab.report.chapters.learning.cells import by_cell, by_stage
from relylab.report.exhibit import Exhibit, Missing, with_interval
from relylab.report.findings import Findings
from relylab.trials.selection import counted

SHARE_OF_TRIALS = "Share of trials"
# Each measure's title and axis label.
MEASURES = {
    "accuracy_final": ("Final accuracy", SHARE_OF_TRIALS),
    "final_mae": ("Final error", "Mean absolute error (answers' unit)"),
    "switch": ("Switched to the advice", "Share of disagreements"),
    "agreement": ("Agreed with the advice", SHARE_OF_TRIALS),
    "weight_of_advice": ("Weight of advice", "Share of the distance moved"),
    "request_rate": ("Asked for the advice", SHARE_OF_TRIALS),
    "delegation_rate": ("Delegated", SHARE_OF_TRIALS),
    "judgement_accuracy": ("Judgement accuracy", SHARE_OF_TRIALS),
    "d_prime": ("Sensitivity", "d′"),
    "hit_rate": ("Hit rate", "Share of right advice"),
    "false_alarm_rate": ("False-alarm rate", "Share of wrong advice"),
}
MOST_CURVES_WITH_INTERVALS = 6
FEWEST_TRIALS = 10
MOST_LOST = 0.2


def parts(findings: Findings, scores: pd.DataFrame) -> Iterator[Exhibit | Missing]:
    metrics = _measured(findings)
    if not (metrics and findings.has_people):
        return
    scores = scores.join(position_bins(scores))
    curves = by_cell(scores, ["condition", "first", "last"], metrics)
    if curves["first"].nunique() < 2:
        yield Missing("Learning curves", "They need at least two trials from each participant.")
        return
    names = list(findings.groups)
    yield Exhibit(
        "learning-curves",
        "Learning curves",
        how_to_read(names),
        curves,
        draw=partial(draw, curves, names, MEASURES),
        cautions=[*_about_order(findings, scores), *_about_numbers(findings, scores, curves)],
    )
    stages = by_stage(scores, metrics)
    if (stages["stage"] == "change").any():
        yield Exhibit(
            "learning-change",
            "From early to late trials",
            "Early and late are the first and last third of each participant's trials in a "
            "condition, pooled. The change is late minus early. Its 95% interval resamples "
            "participants, takes the items as fixed, and isn't adjusted for the number of rows.",
            stages,
            table=_table(stages, several=len(names) > 1),
        )


def _measured(findings: Findings) -> list[Metric]:
    found = findings.results.overall.metrics
    keys = [key for key in MEASURES if key in found and found[key].n]
    # Agreement also counts those who agreed before the advice, so switching says more, provided
    # that it leaves out no condition.
    groups = [group.metrics for group in findings.groups.values()]
    if "switch" in keys and all(each["switch"].n for each in groups if each["agreement"].n):
        keys.remove("agreement")
    return [METRICS[key] for key in keys]


def how_to_read(names: list[str]) -> str:
    where = "Bars are" if len(names) <= MOST_CURVES_WITH_INTERVALS else "The CSV file has"
    return (
        f"Each point pools the trials at those positions in participants' runs. {where} 95% "
        "intervals, from resampling participants."
    )


def draw(
    curves: pd.DataFrame, names: list[str], labels: Mapping[str, tuple[str, str]], figure: Figure
) -> None:
    keys = list(curves["measure"].unique())
    grid = drawing.panel_grid(figure, [labels[key][0] for key in keys])
    spacing = (curves["last"] - curves["first"] + 1).min() * min(0.1, 0.4 / len(names))
    for axes, key in zip(grid, keys, strict=True):
        for number, name in enumerate(names):
            found = curves[(curves["measure"] == key) & (curves["condition"] == name)]
            # Side by side, so that no interval hides another.
            x = drawing.middles(found) + spacing * (number - (len(names) - 1) / 2)
            style = figures.series(number)
            style.update(label=figures.label(name), markersize=4)
            if len(names) <= MOST_CURVES_WITH_INTERVALS:
                drawing.points(axes, x, found, **style)
            else:
                axes.plot(x, found["value"], linewidth=0.9, **style)
        drawing.trial_axis(axes, curves, most_labels=7 if len(keys) in (1, 2, 4) else 4)
        axes.set(xlabel="Trial", ylabel=labels[key][1])
        axes.grid(axis="y")
    if len(names) > 1:
        _legend(figure, names)


def _legend(figure: Figure, names: list[str]) -> None:
    """Above the panels, which keep their size however many rows it takes."""
    longest = max(map(len, names))
    columns = 4 if longest <= 18 else 2 if longest <= 45 else 1
    rows = math.ceil(len(names) / columns)
    figure.set_size_inches(figures.WIDTH, figure.get_figheight() + 0.18 * (rows - 1))
    figures.legend(figure, columns)


def _table(stages: pd.DataFrame, *, several: bool) -> pd.DataFrame:
    rows = []
    for (key, name), found in stages.groupby(["measure", "condition"], sort=False):
        if len(found) == 3:
            style = f"z,.{_decimals(found['value'].max()) if key == 'final_mae' else 3}f"
            cells = [
                with_interval(value, low, high, f"+{style}" if stage == "change" else style)
                for stage, value, low, high in found[["stage", "value", "low", "high"]].to_numpy()
            ]
            rows.append([MEASURES[str(key)][0], name, *cells])
    table = pd.DataFrame(rows, columns=["Measure", "Condition", "Early", "Late", "Change"])
    table["Measure"] = table["Measure"].mask(table["Measure"].duplicated(), "")
    return table if several else table.drop(columns="Condition")


def _decimals(error: float) -> int:
    """Enough for three figures, whatever the answers' unit."""
    return max(0, 2 - math.floor(math.log10(error or 1)))


def _about_order(findings: Findings, scores: pd.DataFrame) -> Iterator[str]:
    yield from about_order(findings.trials)
    if "item" in scores and scores["participant"].nunique() > 1:
        items = scores.groupby(["condition", "position"], observed=True)["item"].nunique()
        if items.max() == 1 and scores["item"].nunique() > 1:
            yield "People met the items in one order, so a change may come from the items."


def _about_numbers(findings: Findings, scores: pd.DataFrame, curves: pd.DataFrame) -> Iterator[str]:
    if any(group.participants < FEW_PARTICIPANTS for group in findings.groups.values()):
        yield f"Some curves rest on fewer than {FEW_PARTICIPANTS} participants."
    elif curves["n"].min() < FEWEST_TRIALS:
        yield f"Some points rest on fewer than {FEWEST_TRIALS} trials."
    people = scores.groupby(["condition", "first"], observed=True)["participant"].nunique()
    by_condition = people.groupby("condition", observed=True)
    if (by_condition.last() < (1 - MOST_LOST) * by_condition.first()).any():
        yield "Later points rest on fewer people, so a curve can move because of who is left."
    if beyond := int(scores["first"].isna().sum()):
        yield (
            f"Few people went past trial {scores['last'].max():,}, and the curves leave out "
            f"{counted(beyond, 'later trial')}."
        )
