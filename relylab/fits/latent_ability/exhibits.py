"""The fit's figures and tables."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from relylab.fits.latent_ability import cautions
from relylab.fits.latent_ability.cohort import PREDICTORS
from relylab.fits.latent_ability.estimates import Estimates
from relylab.fits.latent_ability.posterior import FOLDS, Sampling
from relylab.report import figures
from relylab.report.exhibit import Exhibit, number, p_value
from relylab.report.findings import MOST_GROUPS_DRAWN
from relylab.trials.selection import counted

ASSOCIATION = "People chose how much help to use, so this is an association, not an effect."
LABELS = {
    "alpha_0": "Intercept",
    "alpha_theta": "First ability, per SD",
    **{f"alpha_{name}": f"{each.label.capitalize()}, per SD" for name, each in PREDICTORS.items()},
}
AXES = {"solo": "Solo share (1 is no help at all)", "requests": "Requests for help"}
LONGEST_LABEL = 34
MOST_VECTOR_POINTS = 2_000


def coefficients(found: Estimates) -> Exhibit:
    data = found.parameters.filter(regex="^alpha_", axis="index").loc[:, :"p_positive"]
    labels = [LABELS.get(name) or _condition_label(name) for name in data.index]
    rows = [
        (
            _shortened(label),
            number(row["mean"]),
            f"[{row.low:z.3f}, {row.high:z.3f}]",
            _probability(row.p_positive),
        )
        for label, row in zip(labels, data.to_records(), strict=True)
    ]
    definition = [
        "What predicts the change in ability, in SDs of first ability: posterior means, central "
        "95% intervals and the probability that each is above zero."
    ]
    if found.reference:
        definition.append(f"Conditions are compared with '{found.reference}'.")
    if found.predictor:
        definition.append(ASSOCIATION.replace("this", "its coefficient"))
    return Exhibit(
        "coefficients",
        "What predicts the change in ability",
        " ".join(definition),
        data.reset_index(),
        partial(_draw_coefficients, data, labels),
        pd.DataFrame(rows, columns=["Coefficient", "Mean", "95% interval", "P(> 0)"]),
        list(cautions.about_people(found.people, found.predictor)),
    )


def change(found: Estimates, predictor: str) -> Exhibit:
    people = found.participants.reset_index()[["participant", "condition", predictor]]
    people["change"] = found.participants["adjusted_change"].to_numpy()
    line = found.line(predictor)
    adjusted = "first ability and condition" if found.reference else "first ability"
    return Exhibit(
        "change-in-ability",
        f"Change in ability against {PREDICTORS[predictor].label}",
        f"Each point is a participant's change in ability as their two tests show it, adjusted to "
        f"the average {adjusted}, and not drawn towards the line. The line is the model's "
        f"expected change, with its 95% interval. {ASSOCIATION}",
        pd.concat([people.assign(mark="participant"), line.assign(mark="line")], ignore_index=True),
        partial(_draw_change, people, line, predictor, found.cohort.conditions),
    )


def diagnostics(found: Estimates, sampling: Sampling, warnings: Sequence[str]) -> Exhibit:
    data, divergences = found.parameters.drop(columns="p_positive"), found.posterior.divergences
    styles = {"mean": "z.3f", "sd": ".3f", "r_hat": ".3f", "ess_bulk": ",.0f", "ess_tail": ",.0f"}
    rows = [
        [
            _shortened(str(name).replace("_condition[", "[", 1)),
            *(number(row[key], style) for key, style in styles.items()),
        ]
        for name, row in data.iterrows()
    ]
    return Exhibit(
        "diagnostics",
        f"Sampling: {counted(divergences, 'divergence')}",
        f"Every parameter, from {sampling.chains} chains of {sampling.draws:,} draws after "
        f"{sampling.warmup:,} of warm-up. R-hat, rank-normalised and split, should be at most "
        f"{cautions.HIGHEST_R_HAT}. The effective sample sizes (ESS) should be at least "
        f"{cautions.FEWEST_EFFECTIVE_PER_CHAIN} a chain, and no draw should diverge.",
        data.reset_index().assign(divergences=divergences),
        table=pd.DataFrame(
            rows, columns=["Parameter", "Mean", "SD", "R-hat", "Bulk ESS", "Tail ESS"]
        ),
        cautions=warnings,
    )


def comparison(models: pd.DataFrame) -> Exhibit:
    def cells(column: str, style: str) -> pd.Series:
        return models[column].map(partial(number, style=style))

    behind = cells("difference", "z.2f") + " (" + cells("difference_se", ".2f") + ")"
    table = {
        "Model": models["model"],
        "Log-lik.": cells("log_likelihood", ".2f"),
        "vs best (SE)": behind.mask(models.index == 0, ""),
        "Accuracy MSE": cells("accuracy_mse", ".3f"),
        "Time MSE": cells("log_time_mse", ".3f"),
    }
    return Exhibit(
        "model-comparison",
        "Predicting the last test of held-out people",
        f"The {models['participants'].max():,} participants with every predictor are split into "
        f"{FOLDS} folds, and each one's last test is predicted from their first by a fit to the "
        "other folds. The log-likelihood averages the density over draws and sums over people; "
        "higher is better. Mean squared errors are of standardised accuracy and log time.",
        models,
        table=pd.DataFrame(table),
        cautions=list(cautions.about_comparison(models)),
    )


def _draw_coefficients(data: pd.DataFrame, labels: Sequence[str], figure: Figure) -> None:
    figure.set_size_inches(figures.WIDTH * 0.8, 0.9 + 0.4 * len(data))
    axes, rows = figure.subplots(), range(len(data))
    axes.axvline(0, **figures.GUIDE)
    axes.hlines(rows, data["low"], data["high"], color=figures.BLUE)
    axes.plot(data["mean"], rows, linestyle="", **figures.PERSON)
    axes.set_yticks(rows, [figures.wrapped(label, LONGEST_LABEL) for label in labels])
    axes.set(ylim=(len(data) - 0.5, -0.5), xlabel="Change in ability (SDs), with 95% interval")
    side = axes.secondary_yaxis("right")
    side.set_yticks(rows, [_probability(p) for p in data["p_positive"]])
    side.tick_params(length=0)
    side.spines["right"].set_visible(False)
    axes.annotate("P(> 0)", (1, 1), (2, 0), "axes fraction", "offset points", va="bottom")


def _draw_change(
    people: pd.DataFrame, line: pd.DataFrame, predictor: str, names: Sequence[str], figure: Figure
) -> None:
    (axes,) = figures.panels(figure, [""], height=3.2 if len(names) < 4 else 4)
    is_split = 1 < len(names) <= MOST_GROUPS_DRAWN and people["condition"].notna().all()
    groups = {name: people[people["condition"] == name] for name in names} if is_split else {}
    look: dict[str, Any] = {"linestyle": "", "markersize": 3.5, "markeredgewidth": 0, "alpha": 0.7}
    for place, (name, own) in enumerate((groups or {"Participant": people}).items()):
        (points,) = axes.plot(own[predictor], own["change"], **figures.series(place), **look)
        points.set(label=figures.label(name), rasterized=len(people) > MOST_VECTOR_POINTS)
    axes.axhline(0, **figures.GUIDE)
    band: dict[str, Any] = {"color": figures.BLACK, "alpha": 0.12, "linewidth": 0}
    axes.fill_between(line[predictor], line["low"], line["high"], **band)
    axes.plot(line[predictor], line["change"], color=figures.BLACK, label="Model")
    axes.set(xlabel=AXES[predictor], ylabel="Adjusted change in ability (SDs)")
    figure.set_figwidth(figures.WIDTH)
    figures.legend(figure, columns=4 if len(groups) < 4 else 3)


def _condition_label(parameter: str) -> str:
    return f"Condition {parameter.removeprefix('alpha_condition[').removesuffix(']')}"


def _shortened(label: str) -> str:
    """From the middle, since long names tend to differ at the end."""
    half = LONGEST_LABEL // 2
    return label if len(label) <= LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def _probability(p: float) -> str:
    return "> .999" if p > 0.999 else p_value(p)
