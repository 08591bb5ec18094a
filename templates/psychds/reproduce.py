"""Reproduce the study's headline numbers, and fit a mixed model. Needs pandas and statsmodels.

    python reproduce.py [OUTCOME]

OUTCOME is what to model: any column of `score` below, such as switch. The script exits with an
error unless its numbers are those in results/headline.csv.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

ROOT = Path(__file__).resolve().parent.parent
# The columns of the study's within-participant factors.
WITHIN = []
# Unless an outcome is named, the first of these that has values is modelled.
OUTCOMES = [
    "objects_right",
    "bound_final_mae",
    "bound_final_accuracy",
    "weight_of_advice",
    "final_mae",
    "accuracy_final",
    "judgement_accuracy",
    "judged_brier",
    "same_direction",
    "team_score",
    "rescue_rate",
]
# Each game's measures that are means of a column.
OF_ROUNDS = {
    "interception": [
        "team_score",
        "team_share",
        "person_share",
        "inequality",
        "steals",
        "crossings",
    ],
    "token_game": ["rescued", "team_tokens"],
}


def read(path):
    """Every cell as text, so that an option called NA or 007 stays what it is."""
    return pd.read_csv(path, dtype=str, na_filter=False)


def column(trials, name):
    """A column that the study doesn't have is empty."""
    return trials.get(name, pd.Series("", trials.index))


def number(trials, name):
    """True is 1, false is 0, and an empty cell is NaN."""
    cells = column(trials, name).str.lstrip("'")  # see the codebook on apostrophes
    return cells.replace({"true": "1", "false": "0", "": "nan"}).astype(float)


def label(trials, name):
    """An answer in the form in which it is compared: a typed 7.0 is 7."""
    cells = column(trials, name).str.replace(r"^(-?\d+)(\.0+|(\.\d*[1-9])0+)$", r"\1\3", regex=True)
    return cells.where(cells != "")


def same(first, second):
    return (first == second).astype(float).where(first.notna() & second.notna())


def counted(trials):
    """The trials that count."""
    marked = (number(trials, "practice") == 1) | (number(trials, "attention") == 1)
    marked |= column(trials, "partner_replaced") == "true"
    trials = trials[
        ~marked & (column(trials, "fault") == "") & (column(trials, "excluded_for") == "")
    ]
    # Of a study with both estimates and choices, the kind with more trials is analysed.
    kind = column(trials, "answer_type")
    numbers, labels = kind == "number", kind.isin(["choice", "text"])
    return trials[~(labels if numbers.sum() > labels.sum() else numbers)]


def score(trials):
    """A column for each measure that is a mean over trials, with NaN where one doesn't count."""
    estimates = (column(trials, "answer_type") == "number").any()
    truth, initial, advice, final = (
        (number if estimates else label)(trials, name)
        for name in ("truth", "initial", "advice", "final")
    )
    shown, requested, delegated = (
        number(trials, name) for name in ("advice_shown", "requested", "delegated")
    )
    # Neither a trial that was only watched, nor one under a binding choice, shows reliance.
    bound = number(trials, "bound") == 1
    free = ~bound & (number(trials, "watched") != 1)
    seen = (shown == 1) & free
    optional = requested.notna() | delegated.notna() | (number(trials, "advice_optional") == 1)
    withheld = (shown == 0) & ~optional & (number(trials, "timed_out") != 1) & free
    optional &= free
    # A timing policy's silences count as assigned. Only those drawn by lot are a baseline.
    reason = column(trials, "offer_reason")
    timed = trials.filter(["offered", "ai_off"]).isin(["true", "false"]).any(axis="columns")
    silent = withheld & timed & (reason != "never")
    optional |= silent
    withheld &= ~silent | (reason == "not drawn")
    own = initial.fillna(final.where(delegated == 0))
    scores = pd.DataFrame({"request_rate": requested, "delegation_rate": delegated.where(free)})
    scores["objects_right"] = number(trials, "objects_right")
    rating, judge = (np.sign(number(trials, f"{each}_rating")) for each in ("certainty", "judge"))
    scores["same_direction"] = same(rating, judge)
    scores["rated_up"], scores["rated_down"] = rating.clip(lower=0), (-rating).clip(lower=0)
    for game, names in OF_ROUNDS.items():
        for name in names:
            scores[name] = number(trials[column(trials, "game") == game], name)
    scores = scores.rename(columns={"rescued": "rescue_rate"})

    if estimates:
        apart = (advice - initial).abs() > 1e-12 * initial.abs()
        return scores.assign(
            initial_mae=(initial - truth).abs(),
            advice_mae=(advice - truth).abs(),
            final_mae=(final - truth).abs(),
            bound_own_mae=(own - truth).abs().where(bound),
            bound_advice_mae=(advice - truth).abs().where(bound),
            bound_final_mae=(final - truth).abs().where(bound),
            weight_of_advice=((final - initial) / (advice - initial)).clip(0, 1)[seen & apart],
        )

    initial_right, advice_right, final_right = (same(x, truth) for x in (initial, advice, final))
    agrees, verdict = same(final, advice), number(trials, "judged_right")
    agrees_unaided = same(initial.where(seen, final.fillna(initial).where(withheld)), advice)
    return scores.assign(
        accuracy_initial=initial_right,
        accuracy_advice=advice_right,
        accuracy_final=final_right,
        bound_own_accuracy=same(own, truth).where(bound),
        bound_advice_accuracy=advice_right.where(bound),
        bound_final_accuracy=final_right.where(bound),
        gain_over_advice=final_right - advice_right,
        agreement=agrees[seen],
        agreement_unaided=agrees_unaided,
        agreement_as_assigned=agrees[seen | optional],
        switch=agrees[seen & (same(initial, advice) == 0)],
        rair=final_right[seen & (initial_right == 0) & (advice_right == 1)],
        rsr=final_right[seen & (initial_right == 1) & (advice_right == 0)],
        over_reliance=agrees[seen & (advice_right == 0)],
        over_reliance_unaided=agrees_unaided[advice_right == 0],
        over_reliance_as_assigned=agrees[(seen | optional) & (advice_right == 0)],
        under_reliance=1 - agrees[seen & (advice_right == 1)],
        judgement_accuracy=same(verdict, advice_right),
        hit_rate=verdict[advice_right == 1],
        false_alarm_rate=verdict[advice_right == 0],
        advice_brier=(number(trials, "advice_confidence") - advice_right) ** 2,
        judged_brier=(number(trials, "judged_probability") - advice_right) ** 2,
    )


def calibration(whose, confidence, right):
    known = confidence.notna() & right.notna()
    confidence, right, n = confidence[known], right[known], known.sum()
    if n:
        bins = np.ceil((confidence * 10).round(6)).clip(lower=1)  # an edge is in the bin below
        yield f"{whose}_ece", (confidence - right).groupby(bins).sum().abs().sum() / n, n
    if 0 < (hits := right.sum()) < n:
        wins = confidence.rank()[right == 1].sum() - hits * (hits + 1) / 2
        yield f"{whose}_auroc", wins / (hits * (n - hits)), n


def puzzles(phase, trials):
    """Quick people do more puzzles, so these are means of each participant's own value."""
    columns = {name: number(trials, name) for name in ("objects_right", "solved", "seconds")}
    columns["asked"] = np.sign(number(trials, "requests"))
    own = pd.DataFrame(columns).groupby(trials["participant"]).mean()
    for name, values in {
        "puzzle_accuracy": own["objects_right"],
        "share_solved": own["solved"],
        "reward_rate": own["objects_right"] / (own["seconds"] / 60).replace(0, np.nan),
        "usage_fraction": own["asked"],
    }.items():
        yield f"{name}_{phase}", values.mean(), values.count()


def mean_or_share(trials, key):
    """The mean of a score or rating, or the share of the value after `=`."""
    name, _, kind = (key, "", "") if key in trials else key.partition("=")
    if name in trials and name.startswith("outcome."):  # a participant's, which counts once
        trials = trials.drop_duplicates(
            trials.columns.intersection(["participant", *name.split(":")[1:]])
        )
    elif name not in trials:
        name = name.removeprefix("outcome.")
    if name == "points":
        trials = trials[
            (number(trials, "watched") != 1) & ~column(trials, "game").isin([*OF_ROUNDS])
        ]
    cells = column(trials, name).str.replace(r"^'([=+\-@])", r"\1", regex=True)
    values = (cells[cells != ""] == kind) if kind else number(trials, name)
    return key, values.mean(), values.count()


def headline(trials, scores, outcomes):
    """Each metric's name, value and denominator."""
    yield from (mean_or_share(trials, key) for key in outcomes)
    for name, values in scores.items():
        yield name, values.mean(), values.count()
    if "accuracy_advice" in scores:
        right = scores["accuracy_advice"]
        yield from calibration("advice", number(trials, "advice_confidence"), right)
        yield from calibration("judged", number(trials, "judged_probability"), right)
    for phase in ("before", "during", "after"):
        yield from puzzles(phase, trials[column(trials, "phase") == phase])


def compare(trials, scores):
    """relylab's headline numbers, with ours beside them."""
    theirs = read(ROOT / "results" / "headline.csv")
    outcomes = [key for key in theirs["metric"].unique() if key.startswith(("outcome.", "asked."))]
    groups = [("", trials), *trials.groupby("condition")]
    ours = pd.DataFrame(
        [
            (name, *row)
            for name, rows in groups
            for row in headline(rows, scores.loc[rows.index], outcomes)
        ],
        columns=["condition", "metric", "value", "n"],
    )
    table = theirs[["condition", "metric"]].merge(ours, how="left")
    table["n"] = table["n"].fillna(0).astype(int)
    table["relylab"], table["relylab_n"] = number(theirs, "value"), theirs["n"].astype(int)
    equal = np.isclose(table["value"], table["relylab"], rtol=1e-9, atol=1e-9, equal_nan=True)
    table["agrees"] = equal & (table["n"] == table["relylab_n"])
    return table.replace({"condition": {"": "(overall)"}})


def mixed_model(trials, outcome):
    """A linear mixed model. For a rate, such as accuracy, its effects are in probability."""
    trials = trials[outcome.notna()]
    in_game = column(trials, "game").isin([*OF_ROUNDS]).all()
    factors = ["condition", *WITHIN, "phase", *(["agent", "density"] if in_game else [])]
    design = pd.DataFrame({name: column(trials, name) for name in factors})
    design = design.loc[:, design.nunique() > 1]
    # A mean for each cell fits what condition * factor would, also if some cells don't exist.
    cell = design.replace("", "-").agg("/".join, axis=1) if design.size else "all"
    data = pd.DataFrame({"y": outcome.dropna(), "cell": cell, "participant": trials["participant"]})
    data["item"] = column(trials, "bank") + "/" + column(trials, "item")
    if in_game:  # people who played together count as one
        group = column(trials, "group")
        data["participant"] = group.where(group != "", trials["participant"])

    # People and items differ in level, and in how they differ between cells.
    random = []
    for unit in ("participant", "item"):
        data[f"{unit}_by_cell"] = data[unit] + "/" + data["cell"]
        units, pairs = data[unit].nunique(), data[f"{unit}_by_cell"].nunique()
        random += [unit] if 1 < units < len(data) else []
        random += [f"{unit}_by_cell"] if 1 < units < pairs < len(data) else []
    if not random or data.groupby("cell")["y"].nunique().max() < 2:
        print(f"\nNo mixed model of {outcome.name}: the data vary or repeat too little.")
        return

    print(f"\nLinear mixed model of {outcome.name}, with random effects of {', '.join(random)}")
    print("This can take minutes for many thousands of trials.", flush=True)
    variances = {name: f"0 + C({name})" for name in random}
    model = smf.mixedlm(
        "y ~ 0 + cell",
        data,
        groups=np.ones(len(data)),  # so that participants and items are crossed
        vc_formula=variances,
        use_sparse=len(data) > 1000,
    )
    fit = model.fit(method="powell")  # the default stalls where a variance is 0
    print(fit.summary())

    effects = []
    for factor, levels in design.items():
        shares = (
            pd.DataFrame(model.exog).groupby(levels.to_numpy()).mean().drop("", errors="ignore")
        )
        for level in shares.index[1:]:
            test = fit.t_test(np.atleast_2d(shares.loc[level] - shares.iloc[0]))
            effects.append((factor, level, shares.index[0], test.effect[0], *test.conf_int()[0]))
    if effects:
        print("Differences between levels, with 95% intervals")
        show(pd.DataFrame(effects, columns=["factor", "level", "against", "effect", "low", "high"]))


def show(table):
    print(table.round(4).to_string(index=False))


def main():
    trials = counted(read(next((ROOT / "data").glob("*[tT]rials_data.csv"))))
    if trials.empty or not (ROOT / "results" / "headline.csv").exists():
        sys.exit("This data set has no results to reproduce. Its README.md says why.")
    if (trials["source"] != "live").any():
        print(f"{trials['source'].iloc[0].upper()} DATA: these are not real participants.\n")

    scores = score(trials)
    table = compare(trials, scores)
    show(table)

    usable = list(scores.dropna(axis="columns", how="all"))
    outcome = next(iter([*sys.argv[1:], *(name for name in OUTCOMES if name in usable), *usable]))
    if outcome not in usable:
        sys.exit(f"There is no outcome '{outcome}'. Choose from: {', '.join(usable)}.")
    try:
        mixed_model(trials, scores[outcome])
    except np.linalg.LinAlgError as error:
        print(f"The model could not be fitted: {error}.")

    if not table["agrees"].all():
        sys.exit(f"\n{(~table['agrees']).sum()} of {len(table)} numbers DIFFER from relylab's.")
    print(f"\nAll {len(table)} headline numbers agree with relylab's.")


if __name__ == "__main__":
    main()
