"""The typical participant and the comparison of models, as tables."""

from collections.abc import Iterator

import pandas as pd

from relylab.analysis.cautions import FEW_PARTICIPANTS
from relylab.fits.recalibration.comparison import Comparison
from relylab.fits.recalibration.estimates import GroupFit
from relylab.models.recalibration.variants import VARIANTS
from relylab.report.exhibit import Exhibit, number, with_interval

LABELS = {
    "baseline": "Starting baseline",
    "weight": "Starting weight",
    "baseline_rate_right": "Baseline rate, AI right",
    "baseline_rate_wrong": "Baseline rate, AI wrong",
    "weight_rate_right": "Weight rate, AI right",
    "weight_rate_wrong": "Weight rate, AI wrong",
}
LONGEST_NAME = 22
NOBODY_HELD_OUT = "A group of one leaves nobody to hold out, so BIC picks the preferred model."


def parameters(overall: GroupFit, conditions: dict[str, GroupFit], compared: Comparison) -> Exhibit:
    groups = [("overall", overall), *conditions.items()]
    data = pd.concat(
        group.typical.reset_index(names="parameter").assign(condition=name)
        for name, group in groups
    ).sort_index(kind="stable")
    data = data[["parameter", "condition", "value", "low", "high", "mostly_prior", "sd"]]
    estimates = [
        with_interval(value, low, high) + (" *" if mostly_prior and pd.notna(value) else "")
        for _, _, value, low, high, mostly_prior, _ in data.itertuples(index=False)
    ]
    table = pd.DataFrame(
        {
            "Parameter": data["parameter"].map(LABELS).mask(data["parameter"].duplicated(), ""),
            "Condition": data["condition"].map(_shortened),
            "Estimate [95% interval]": estimates,
            "SD": data["sd"].map(number),
        }
    )
    return Exhibit(
        "recalibration-parameters",
        "The typical participant",
        "Each person has their own parameters, normal about their group's means, which are given "
        "with 95% posterior intervals. SD is the spread between people, in log-odds for rates. A "
        "baseline of 0 and a weight of 1 take the adviser's confidence at its word, and rates run "
        "from 0 to 1.",
        data.reset_index(drop=True),
        table=table if conditions else table.drop(columns="Condition"),
        cautions=list(_cautions([group for _, group in groups], data, compared)),
    )


def models(compared: Comparison, *, by_condition: bool) -> Exhibit:
    found = compared.models
    marks = {compared.preferred: " (preferred)"}
    table = pd.DataFrame(
        {
            "Model": [name + marks.get(name, "") for name in found.index],
            "Parameters": found["parameters"].astype(str).to_numpy(),
            "Held-out, from best": [
                "best" if each == 0 else with_interval(each, low, high, "z,.1f")
                for each, low, high in found[["difference", "low", "high"]].to_numpy()
            ],
            "BIC, from best": [number(bic - found["bic"].min(), "z,.1f") for bic in found["bic"]],
        }
    )
    return Exhibit(
        "recalibration-models",
        "Comparison of models",
        "Each participant's log-likelihood under a fit to the others"
        + (" in their condition" if by_condition else "")
        + ", summed, as a difference from the best model's, with a 95% interval over participants. "
        "The preferred model is the simplest whose interval reaches 0. "
        + "; ".join(f"'{name}': {variant.description}" for name, variant in VARIANTS.items())
        + ".",
        found.reset_index(names="model"),
        table=table,
        cautions=[NOBODY_HELD_OUT] if compared.criterion == "bic" else [],
    )


def _shortened(name: str) -> str:
    """Keeps both ends, since crossed conditions often differ only in their last part."""
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _cautions(groups: list[GroupFit], data: pd.DataFrame, compared: Comparison) -> Iterator[str]:
    if groups[0].chosen.variant.learns and not VARIANTS[compared.preferred].learns:
        yield (
            "A model without learning isn't clearly worse. A rate's interval can never reach 0, "
            "so these rates don't by themselves show learning."
        )
    if (data["mostly_prior"] & data["value"].notna()).any():
        yield "* The trials say little about this value, which rests mostly on the prior."
    if data["value"].isna().any():
        yield "A dash marks a parameter that no trial bears on."
    if any(len(group.people) < FEW_PARTICIPANTS for group in groups):
        yield (
            f"With fewer than {FEW_PARTICIPANTS} participants in a group, intervals are rough, "
            "and the SDs rest mostly on the prior."
        )
