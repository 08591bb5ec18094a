"""The measures within each topic."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab.metacognition.chapters.looks import mark, rows_of, style_of, tidy
from relylab.metacognition.exact import share
from relylab.metacognition.findings import Findings
from relylab.metacognition.monitoring import GAUGES
from relylab.metacognition.profile import Profile
from relylab.metacognition.topics import ENOUGH_ITEMS
from relylab.metacognition.wording import cell
from relylab.report import figures
from relylab.report.exhibit import Exhibit, number

MOST_SHOWN = 60
FEWEST_SHOWN = 10
LONGEST_NAME = 34


def parts(findings: Findings) -> Iterator[Exhibit]:
    profiles = [each for each in findings.measured if each.topics]
    answered = findings.items.dropna(subset="right")
    answered = answered[answered["topic"] != ""]
    if profiles and answered["topic"].nunique() > 1:
        yield _within(profiles)
        yield _each(profiles, answered)


def _within(profiles: Sequence[Profile]) -> Exhibit:
    return Exhibit(
        "within-topic-auroc",
        "Sensitivity within topics",
        "Pooled AUROC can come wholly from telling easy topics from hard ones. The mean of the "
        "topics' own AUROCs, weighted by their items, can't. It leaves out topics whose answers "
        "are all right or all wrong. Its interval takes each topic's variance to be that of a "
        "confidence that knows nothing, which errs on the wide side.",
        tidy(
            {
                each.method: {
                    "auroc": each.measures["auroc"],
                    "within_topic_auroc": each.within_topic_auroc,
                }
                for each in profiles
            }
        ),
        table=pd.DataFrame(
            {
                "Method": each.name,
                "Pooled AUROC": cell(each.measures["auroc"]),
                "Within topics": cell(each.within_topic_auroc),
                "Items in those topics": f"{each.within_topic_auroc.n:,}",
            }
            for each in profiles
        ),
    )


def _each(profiles: Sequence[Profile], answered: pd.DataFrame) -> Exhibit:
    topics = answered.groupby("topic")["right"].agg(["size", "mean"])
    largest = topics[topics["size"] >= FEWEST_SHOWN].nlargest(MOST_SHOWN, "size")
    shown = list(largest.sort_values("mean", ascending=False, kind="stable").index)
    cautions = []
    if small := int((topics["size"] < ENOUGH_ITEMS).sum()):
        cautions.append(
            f"Under {ENOUGH_ITEMS} items, a topic's values are rough, and chance lifts its ECE. "
            f"That holds for {small:,} of the {len(topics):,} topics."
        )
    if shown and (hidden := len(topics) - len(shown)):
        cautions.append(
            f"This page shows up to {MOST_SHOWN} topics with {FEWEST_SHOWN} items or more. The "
            f"other {hidden:,} are in the CSV file."
        )
    layout = (
        "From the most accurate topic to the least. Accuracy has Wilson's interval, and a hollow "
        f"point rests on under {ENOUGH_ITEMS} items."
        if shown
        else f"No topic has {FEWEST_SHOWN} items, so none is drawn."
    )
    if not figures.can_draw("".join(shown)):
        cautions.append("No installed font has all the topics' characters, so some show as boxes.")
    return Exhibit(
        "topics",
        "Measures by topic",
        f"{layout} The CSV file has every measure, with intervals by the delta method where there "
        "are enough items.",
        pd.DataFrame(
            {"method": each.method, "topic": name, "measure": key, **asdict(found)}
            for each in profiles
            for name, topic in each.topics.items()
            for key, found in topic.measures.items()
        ),
        draw=partial(_draw, profiles, answered, shown) if shown else None,
        table=pd.DataFrame(_row(profiles, topics, name) for name in shown) if shown else None,
        cautions=cautions,
    )


def _row(profiles: Sequence[Profile], topics: pd.DataFrame, name: str) -> dict[str, str]:
    row = {"Topic": name, "Items": f"{topics['size'][name]:,}"}
    row["Accuracy"] = number(topics["mean"][name], ".2f")
    for each in profiles:
        found = each.topics[name].measures if name in each.topics else {}
        area, excess = (
            found[key].value if found else np.nan for key in ("auroc", "overconfidence")
        )
        row[f"{each.name}\nAUROC, overconf."] = f"{number(area, '.2f')}\n{number(excess, '+z.2f')}"
    return row


def _draw(
    profiles: Sequence[Profile], answered: pd.DataFrame, shown: Sequence[str], figure: Figure
) -> None:
    keys = {"overconfidence": 0.0, "auroc": 0.5}
    titles = [GAUGES[key].label for key in ("accuracy", *keys)]
    tall = 0.145 if len(shown) > MOST_SHOWN / 3 else 0.3
    accuracy, *others = rows_of(figure, titles, list(map(_shortened, shown)), row_height=tall)
    figure.set_figheight(figure.get_figheight() + 0.4)
    accuracy.tick_params(axis="y", labelsize=7)
    accuracy.set_xlim(-0.03, 1.03)
    for row, name in enumerate(shown):
        right = share(answered["right"][answered["topic"] == name])
        mark(accuracy, right, row, color=figures.BLACK, marker="o", markersize=3)
    for axes, (key, neutral) in zip(others, keys.items(), strict=True):
        axes.axvline(neutral, **figures.GUIDE)
        for place, each in enumerate(profiles):
            # Each method keeps to its own height in a row, so that equal values all show.
            shift = 0.6 * ((place + 0.5) / len(profiles) - 0.5)
            style = style_of(each.method)
            style |= {"linestyle": "", "markersize": 3.5, "mew": 0.7}
            topics = {row: each.topics[n] for row, n in enumerate(shown) if n in each.topics}
            for enough in (False, True):
                rows = [row for row, topic in topics.items() if topic.enough_items == enough]
                values = [topics[row].measures[key].value for row in rows]
                fill: dict[str, Any]
                fill = {"label": each.name} if enough else {"markerfacecolor": "none"}
                axes.plot(values, np.add(rows, shift), **style | fill)
    figures.legend(figure, columns=3)


def _shortened(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 11]}…{name[-10:]}"
