"""Whether a model judge rates certainty as people do."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.ratings import ratings_of
from relylab.analysis.results import Results
from relylab.metrics.registry.metric import Section
from relylab.report import estimates, figures
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings
from relylab.trials.ratings import POINTS

DIRECTIONS = {1: "More certain", 0: "No difference", -1: "Less certain"}
SCALE = [
    "Clearly\nless",
    "Slightly\nless",
    "No clear\ndifference",
    "Slightly\nmore",
    "Clearly\nmore",
]


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    results = findings.results
    if not (chosen := estimates.of_section(results, Section.RATINGS)):
        return
    taus = results.overall.own_values.filter(["rater_tau", "judge_tau"]).dropna()
    points = estimates.points(findings, [each for each in chosen if each.key in taus])
    yield Exhibit(
        "judge-agreement",
        "The judge against the raters",
        "Each rater is left out in turn, and the median of the others is the consensus. Then that "
        "rater and the judge are each correlated with it, on the pairs that the rater saw. Above "
        "the diagonal, the judge did better than the rater. n counts raters for τ, and ratings "
        "for shares. Raters share their consensus, so τ's intervals are approximate. "
        + " ".join(sentences(results)),
        data=pd.concat([estimates.tidy(results, chosen), points]),
        draw=None if taus.empty else partial(_draw_taus, taus),
        table=estimates.table(results, chosen),
        cautions=[*_about_undefined(results), *estimates.few_participants(results)],
    )
    ratings = ratings_of(findings.trials).dropna(subset="judge_rating")
    if not ratings.empty:
        counts = pd.crosstab(np.sign(ratings["judge_rating"]), ratings["certainty_rating"])
        counts = counts.reindex(index=[*DIRECTIONS], columns=POINTS, fill_value=0)
        counts = counts.rename(index=DIRECTIONS).rename_axis(index="judge", columns="rating")
        yield Exhibit(
            "ratings-by-verdict",
            "People's ratings, by the judge's verdict",
            "How people rated the rewrite against its original. Each row adds up to 100%. Pairs "
            "on which the judge contradicted itself count as no difference. A bank that evens out "
            "the verdicts says nothing of how common distortion is.",
            data=counts.melt(value_name="ratings", ignore_index=False).reset_index(),
            draw=partial(_draw_counts, counts),
        )


def sentences(results: Results) -> Iterator[str]:
    if not results.rater_agreement:
        return
    found = results.overall.metrics
    if caution := results.rater_agreement.caution:
        yield caution
    elif (gap := found["judge_advantage"]).n:
        how = "at least as well as" if gap.value >= 0 else "less well than"
        doubt = "" if gap.low > 0 or gap.high < 0 else ", though the difference may be chance"
        yield (
            f"The judge agreed with people {how} the average rater did (τ = "
            f"{found['judge_tau'].value:z.3f} against {found['rater_tau'].value:z.3f}){doubt}."
        )
    yield str(results.rater_agreement)


def _about_undefined(results: Results) -> Iterator[str]:
    overall = results.overall
    if lacking := overall.participants - overall.metrics["rater_tau"].n:
        yield (
            f"{lacking:,} of the {overall.participants:,} participants have no τ: nobody else "
            "rated their pairs, or their ratings, the judge's or the consensus never varied."
        )


def _draw_taus(taus: pd.DataFrame, figure: Figure) -> None:
    figure.set_size_inches(3.9, 3.9)
    axes = figure.subplots()
    least = min(0, math.floor(taus.to_numpy().min() * 5) / 5)
    axes.axline((0, 0), slope=1, **figures.GUIDE)
    look: dict[str, Any] = {"alpha": 0.7, "linewidths": 0, "clip_on": False}
    axes.scatter(taus["rater_tau"], taus["judge_tau"], 20, figures.SKY, label="A rater", **look)
    middle = taus.mean()
    axes.plot(middle["rater_tau"], middle["judge_tau"], "D", color=figures.BLACK, label="Mean")
    axes.set(xlim=(least, 1), ylim=(least, 1), aspect="equal")
    axes.set(xlabel="The rater's τ with the others", ylabel="The judge's τ with the others")
    figures.legend(figure)


def _draw_counts(counts: pd.DataFrame, figure: Figure) -> None:
    figure.set_size_inches(figures.WIDTH * 0.75, 2.5)
    axes, totals = figure.subplots(), counts.sum(axis="columns")
    shares = counts.div(totals, axis="index").to_numpy(float)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), share in np.ndenumerate(shares):
        text, colour = (
            "" if np.isnan(share) else f"{share:.0%}",
            "white" if share > 0.6 else "black",
        )
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour)
    axes.set_xticks(np.arange(len(SCALE)) + 0.5, SCALE)
    axes.set_yticks(np.arange(3) + 0.5, [f"{name}\n(n = {n:,})" for name, n in totals.items()])
    axes.set(ylim=(3, 0), xlabel="People: how certain the rewrite sounds", ylabel="The judge")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
