"""Light and heavy users in the last test, against controls who did as well in the first."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis import matching
from relylab.analysis.intervals import mean_of
from relylab.analysis.solvers import CONTROL, HEAVY, LIGHT, MOST_LIGHT_USAGE, PERFORMANCE
from relylab.metrics import METRICS
from relylab.metrics.tally import Floats
from relylab.report import figures
from relylab.report.chapters.puzzles import marks
from relylab.report.exhibit import Exhibit, Missing, number, with_interval
from relylab.trials.selection import counted

TITLE = "Light and heavy users against matched controls"
COVARIATES = {"puzzle_accuracy_before": "Accuracy", "puzzle_seconds_before": "Time"}
OUTCOMES = {f"{measure}_after": marks.UNITS[measure] for measure in PERFORMANCE}
LOOKS = {"users": marks.USER, "controls": marks.NON_USER}
FEW_PAIRS = 10
MOST_IMBALANCE = 0.25
MOST_UNMATCHED = 0.25


@dataclass(frozen=True, eq=False)
class Comparison:
    kind: str
    users: pd.DataFrame
    controls: pd.DataFrame
    pairs: matching.Pairs

    @property
    def size(self) -> int:
        return len(self.pairs.users)

    def outcomes(self) -> Iterator[pd.DataFrame]:
        """For each measure, rows for its means and their differences, and for each person."""
        sides = {
            "users": self.users.iloc[self.pairs.users],
            "controls": self.controls.iloc[self.pairs.controls],
        }
        for key in OUTCOMES:
            own = {side: people[key] for side, people in sides.items()}
            means = {side: mean_of(values, METRICS[key].bounds) for side, values in own.items()}
            means["difference"] = mean_of(own["users"].to_numpy() - own["controls"].to_numpy())
            about = {"use": self.kind, "measure": key}
            yield pd.DataFrame(
                about | {"mark": "mean", "of": of} | asdict(each) for of, each in means.items()
            )
            for side, values in own.items():
                points = values.reset_index(name="value").assign(pair=range(1, self.size + 1))
                yield points.assign(**about, mark="participant", of=side)

    def balance(self) -> pd.DataFrame:
        users, controls = _covariates(self.users), _covariates(self.controls)
        before, after = matching.imbalance(users, controls, self.pairs)
        counts = {"users": len(self.users), "controls": len(self.controls), "pairs": self.size}
        about = {"use": self.kind, **counts, "unmatched": len(self.users) - self.size}
        return pd.DataFrame(about | {"covariate": [*COVARIATES], "before": before, "after": after})

    def cautions(self) -> Iterator[str]:
        if self.pairs.separated:
            yield f"The first test sets {self.kind} users wholly apart from the controls."
        if self.size < FEW_PAIRS:
            yield f"Too few {self.kind} users have a match ({self.size}) to rely on."
        elif (share := 1 - self.size / len(self.users)) > MOST_UNMATCHED:
            yield f"{share:.0%} of {self.kind} users have no match, and the rest may be untypical."
        if (self.balance()["after"].abs() > MOST_IMBALANCE).any():
            yield (
                f"{self.kind.capitalize()} users still differ from their controls in the first "
                f"test, by over {MOST_IMBALANCE} SDs."
            )


def parts(people: pd.DataFrame) -> Iterator[Exhibit | Missing]:
    complete = people.dropna(subset=[*COVARIATES, *OUTCOMES])
    controls = complete[complete["use"] == CONTROL]
    comparisons = [
        Comparison(kind, users, controls, matching.match(_covariates(users), _covariates(controls)))
        for kind in (LIGHT, HEAVY)
        if len(users := complete[complete["use"] == kind])
    ]
    if not comparisons:
        yield Missing(TITLE, "Nobody who took both tests asked for help.")
    elif controls.empty:
        yield Missing(
            TITLE,
            "Nobody who took both tests was without help on offer. If some were, leave their "
            "requests empty, since 0 means that they chose not to ask.",
        )
    else:
        yield _outcomes(comparisons)
        eligible = [LIGHT, HEAVY, CONTROL]
        left_out = people["use"].isin(eligible).sum() - complete["use"].isin(eligible).sum()
        yield _balance(comparisons, int(left_out))


def _covariates(people: pd.DataFrame) -> Floats:
    return people[[*COVARIATES]].to_numpy()


def _outcomes(comparisons: Sequence[Comparison]) -> Exhibit | Missing:
    pieces = [piece for each in comparisons if each.size for piece in each.outcomes()]
    if not pieces:
        return Missing(TITLE, "No user has a control who did about as well in the first test.")
    data = pd.concat(pieces, ignore_index=True)
    rows = []
    for (kind, key), means in data[data["mark"] == "mean"].groupby(["use", "measure"], sort=False):
        style = "z.1f" if "seconds" in str(key) else "z.2f"
        users, controls, (gap, low, high) = means[["value", "low", "high"]].to_numpy()
        cells = [
            number(users[0], style),
            number(controls[0], style),
            with_interval(gap, low, high, style),
        ]
        rows.append([f"{kind} users".capitalize(), OUTCOMES[str(key)], *cells])
    return Exhibit(
        "puzzle-matched-users",
        TITLE,
        f"The last test, without help, of those who had asked on up to {MOST_LIGHT_USAGE:.0%} of "
        "puzzles (light users) or on more (heavy), each paired with a control who never had help "
        "on offer and did about as well in the first test. Bars are Student's 95% intervals, and "
        f"a difference's is of the differences within pairs. {marks.ASSOCIATION}",
        data,
        partial(_draw, data),
        pd.DataFrame(rows, columns=["Group", "Last test", "Users", "Controls", "Difference"]),
        [caution for each in comparisons for caution in each.cautions()],
    )


def _balance(comparisons: Sequence[Comparison], left_out: int) -> Exhibit:
    balances = [each.balance() for each in comparisons]
    rows = [
        [
            f"{each.kind} users".capitalize(),
            f"{each.size:,}",
            f"{len(each.users) - each.size:,} of {len(each.users):,}",
            *(
                f"{number(before, 'z.2f')} → {number(after, 'z.2f')}"
                for before, after in balance[["before", "after"]].to_numpy()
            ),
        ]
        for each, balance in zip(comparisons, balances, strict=True)
    ]
    headings = [f"{label}, before → after" for label in COVARIATES.values()]
    return Exhibit(
        "puzzle-matching-balance",
        "How well users and controls are matched",
        "Standardised differences in the first test, users minus controls, before and after "
        "matching; both are in pooled SDs before it. Each group is matched separately with the "
        f"{counted(len(comparisons[0].controls), 'control')}, one to one and highest score first, "
        f"within {matching.CALIPER} SDs of the log-odds of use, from a logistic regression on "
        "accuracy and time."
        + (
            f" Left out for lack of a test: {counted(left_out, 'participant')}." if left_out else ""
        ),
        pd.concat(balances, ignore_index=True),
        table=pd.DataFrame(rows, columns=["Group", "Pairs", "Users without a match", *headings]),
    )


def _draw(data: pd.DataFrame, figure: Figure) -> None:
    kinds = list(data["use"].unique())
    grid = dict(
        zip(OUTCOMES, figures.panels(figure, [""] * len(OUTCOMES), height=2.5), strict=True)
    )
    labels = {"users": "Users", "controls": "Their matched controls"}
    for (kind, key, side), rows in data[data["of"].isin(LOOKS)].groupby(
        ["use", "measure", "of"], sort=False
    ):
        axes, look, is_mean = grid[str(key)], LOOKS[str(side)], rows["mark"] == "mean"
        place = kinds.index(kind) + (-0.18 if side == "users" else 0.18)
        marks.strip(axes, place, rows["value"][~is_mean], 0.24, look)
        marks.means(axes, [place], rows[is_mean], look | {"label": labels[str(side)]})
    for key, axes in grid.items():
        axes.set_xticks(range(len(kinds)), kinds)
        axes.set(xlim=(-0.5, len(kinds) - 0.5), xlabel="Use of help", ylabel=OUTCOMES[key])
        axes.set_ylim(0, 6.15 if "accuracy" in key else None)
    figures.legend(figure)
