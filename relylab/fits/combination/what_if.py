"""The closed form for a person and an AI that are described by numbers alone."""

from collections.abc import Mapping
from dataclasses import asdict, astuple

import pandas as pd

from relylab.errors import UserError
from relylab.fits.combination import region, shapes
from relylab.fits.combination.tables import ABOUT_PREDICTIONS, MIRRORED, PREDICTIONS
from relylab.fits.result import Fit
from relylab.models.combination.formula import (
    ROUNDING,
    Pair,
    covariance_limits,
    joint_probabilities,
    predictions,
)
from relylab.report.exhibit import Exhibit, number

NEEDED = ("person_accuracy", "ai_accuracy", "person_auroc", "ai_auroc")


def pair_of(given: Mapping[str, float]) -> Pair:
    if absent := [_flag(name) for name in NEEDED if name not in given]:
        raise UserError(f"Give a FILE or --study SLUG, or for a what-if add {', '.join(absent)}.")
    for name in NEEDED:
        check_share(name, given[name])
    pair = Pair(**given)
    low, high = covariance_limits(pair.person_accuracy, pair.ai_accuracy)
    if not low - ROUNDING <= pair.covariance <= high + ROUNDING:
        raise UserError(
            f"--covariance: {pair.covariance:g} is impossible with these accuracies. Give one "
            f"from {low:zg} to {high:zg}; it is a covariance, not a correlation."
        )
    return pair


def check_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise UserError(f"{_flag(name)}: {value:g} isn't from 0 to 1. Write 70% as 0.7.")


def refuse(options: Mapping[str, object], what: str) -> None:
    """An option that would have no effect is a mistake."""
    for name, value in options.items():
        if value not in (None, (), [], {}):
            raise UserError(f"{_flag(name)} doesn't apply to {what}. Leave it out.")


def fit_pair(pair: Pair, rival_accuracy: float | None) -> Fit:
    found = {key: float(value) for key, value in predictions(*astuple(pair)).items()}
    *_, neither = joint_probabilities(pair.person_accuracy, pair.ai_accuracy, pair.covariance)
    found["either"] = 1 - float(neither)
    better = max(pair.person_accuracy, pair.ai_accuracy)
    data = pd.DataFrame({"measure": list(found), "value": list(found.values())})
    data["gain"] = data["value"] - better
    table = pd.DataFrame(
        {
            "": data["measure"].map(PREDICTIONS),
            "accuracy": data["value"].map(number),
            "over the better agent": [number(gain, "+z.3f") for gain in data["gain"]],
        }
    )
    check, inversion = shapes.check(pair), region.inversion(pair, rival_accuracy)
    return Fit(
        "combination",
        "a what-if",
        None,
        f"A person with accuracy {pair.person_accuracy:g} and AUROC {pair.person_auroc:g}, and an "
        f"AI with accuracy {pair.ai_accuracy:g} and AUROC {pair.ai_auroc:g}. The covariance of "
        f"their being right is {pair.covariance:g}. These are predictions, not data.",
        {"overall": asdict(pair) | found | {"inversion": inversion, "shapes": check}},
        [
            Exhibit("predictions", "Predicted accuracy", ABOUT_PREDICTIONS, data, table=table),
            shapes.exhibit(check, "the values given"),
            region.exhibit({"given": pair}, rival_accuracy),
        ],
        [MIRRORED] if min(pair.person_auroc, pair.ai_auroc) < 0.5 else [],
    )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
