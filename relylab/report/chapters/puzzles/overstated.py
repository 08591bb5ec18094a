"""How far performance with help overstates later performance without it."""

from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.overstatement import overstatement
from relylab.analysis.solvers import HEAVY, LIGHT
from relylab.report import figures
from relylab.report.chapters.puzzles import marks
from relylab.report.exhibit import Exhibit, Missing, with_interval
from relylab.trials.selection import counted

TITLE = "How far assisted performance overstates later skill"
USERS, NON_USERS, DIFFERENCE = "Users", "Non-users", "Users minus non-users"
LOOKS = {USERS: marks.USER, NON_USERS: marks.NON_USER}
FEW_PEOPLE = 10


def part(everyone: pd.DataFrame) -> Exhibit | Missing:
    people = everyone.dropna(subset=["reward_rate_during", "reward_rate_after"])
    during, after = people[["reward_rate_during", "reward_rate_after"]].to_numpy().T
    used = people["use"].isin([LIGHT, HEAVY]).to_numpy()
    if used.all() or not used.any():
        return Missing(TITLE, "It needs both users of help and non-users who took the last test.")
    if (found := overstatement(during, after, used)) is None:
        return Missing(TITLE, "Reward rates during access don't vary among users or non-users.")

    estimates = {USERS: found.users, NON_USERS: found.non_users, DIFFERENCE: found.difference}
    means = pd.DataFrame(
        {"mark": "mean residual", "group": name} | asdict(each) for name, each in estimates.items()
    )
    own = {"during": during, "after": after, "value": found.residuals}
    points = pd.DataFrame(own | {"group": np.where(used, USERS, NON_USERS)}, people.index)
    ends = np.array([during.min(), during.max()])
    line = pd.DataFrame({"during": ends, "after": found.intercept + found.slope * ends})
    data = [means, line.assign(mark="line"), points.reset_index().assign(mark="participant")]
    rows = [
        [name, f"{each.n:,}", with_interval(each.value, each.low, each.high, "z.2f")]
        for name, each in estimates.items()
    ]

    cautions = []
    if (fewest := min(found.users.n, found.non_users.n)) < FEW_PEOPLE:
        cautions.append(f"One group has just {counted(fewest, 'participant')}, too few to rely on.")
    if left_out := len(everyone) - len(people):
        cautions.append(f"Left out for lack of a phase: {counted(left_out, 'participant')}.")
    return Exhibit(
        "puzzle-overstatement",
        TITLE,
        "One least-squares line predicts everyone's reward rate after access to the AI from their "
        f"rate during it (intercept {found.intercept:z.2f}, slope {found.slope:z.2f}), and a mean "
        "residual below 0 says that it overstates that group's later performance. Non-users "
        "include those with no help on offer, and the 95% intervals (HC3) allow for the line "
        f"being estimated. {marks.ASSOCIATION}",
        pd.concat(data, ignore_index=True),
        partial(_draw, points, line, means),
        pd.DataFrame(rows, columns=["Group", "Participants", "Mean residual, objects a minute"]),
        cautions,
    )


def _draw(points: pd.DataFrame, line: pd.DataFrame, means: pd.DataFrame, figure: Figure) -> None:
    rates, residuals = figures.panels(figure, ["", ""], height=2.8, width_ratios=[3, 2])
    for place, (name, look) in enumerate(LOOKS.items()):
        own = points[points["group"] == name]
        marks.dots(rates, own["during"], own["after"], look | {"markersize": 3.5}, alpha=0.7)
        marks.strip(residuals, place, own["value"], 0.5, look)
        marks.means(residuals, [place], means[means["group"] == name], look | {"label": name})
    rates.plot(line["during"], line["after"], color=figures.BLACK, label="Predicted")
    rates.set(
        xlabel="Reward rate during access, objects a minute",
        ylabel="Reward rate after, objects a minute",
    )
    residuals.axhline(0, **figures.GUIDE)
    residuals.set_xticks(range(len(LOOKS)), LOOKS)
    residuals.set(xlim=(-0.6, 1.6), ylabel="Observed − predicted, objects a minute")
    figures.legend(figure)
