"""The closed form against what was observed, for a table of summaries."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.groups import natural_order
from relylab.errors import UserError
from relylab.fits.combination import region, shapes, summaries
from relylab.fits.combination.tables import ABOUT_PREDICTIONS, MIRRORED, PREDICTIONS, short
from relylab.fits.result import Fit
from relylab.models.combination.formula import Pair, covariance_limits, predictions
from relylab.report import figures
from relylab.report.exhibit import Exhibit, number
from relylab.tables import Table
from relylab.trials import ReadOptions
from relylab.trials.selection import counted

INPUTS = [field.name for field in fields(Pair)]
MOST_ROWS_LISTED = 20
TIE = 1e-12


def fit_pairs(
    table: Table, options: ReadOptions, by: Sequence[str], rival_accuracy: float | None
) -> Fit:
    pairs, source = summaries.read(table, options, by)
    pairs = _predicted(pairs, table)
    names = sorted(set(pairs["condition"]) - {""}, key=natural_order)
    conditions = {name: _scores(pairs[pairs["condition"] == name]) for name in names}
    overall = _scores(pairs)
    groups = [("overall", overall), *conditions.items()]

    typical = _mean_pair(pairs)
    check = shapes.check(typical)
    overall_only = {"inversion": region.inversion(typical, rival_accuracy), "shapes": check}
    rows = pairs.rename_axis("row").reset_index().drop(columns=[] if names else "condition")
    observed = [_against_observed(rows, groups)] if "observed" in pairs else []
    return Fit(
        "combination",
        table.name,
        source,
        f"The closed form for {counted(len(pairs), 'pair')} of a person and an AI, from their "
        "accuracies and AUROCs. The simulation and the region are those of the mean pair.",
        {"overall": overall | overall_only, "conditions": conditions}
        | {"pairs": rows.to_dict("records")},
        [
            _predictions(rows, groups, table),
            *observed,
            shapes.exhibit(check, "the mean pair's values"),
            region.exhibit({"mean pair": typical}, rival_accuracy),
        ],
        [*table.notes, *_notes(pairs, has_conditions=bool(names))],
    )


def _predicted(pairs: pd.DataFrame, table: Table) -> pd.DataFrame:
    pairs = pairs.assign(**predictions(*(pairs[name] for name in INPUTS)))
    blank = pairs["predicted"].isna()
    if blank.all():
        raise UserError(f"{table.name} has no row with both accuracies and AUROCs. Fill them in.")
    if blank.any():
        places = table.places(list(pairs.index[blank]))
        table.notes.append(f"Left out {places}, where an accuracy or an AUROC is missing.")
    pairs = pairs[~blank]
    unobserved = "observed" in pairs and pairs["observed"].isna().all()
    return pairs.drop(columns="observed") if unobserved else pairs


def _scores(pairs: pd.DataFrame) -> dict[str, Any]:
    better = pairs[["person_accuracy", "ai_accuracy"]].max(axis="columns")
    found: dict[str, Any] = {
        "pairs": len(pairs),
        "participants": pairs["participant"].nunique() if "participant" in pairs else None,
        **{str(key): column.mean() for key, column in pairs.select_dtypes("number").items()},
        "complementary_predicted": (pairs["predicted"] > better + TIE).mean(),
    }
    if "observed" not in pairs:
        return found
    seen = pairs.dropna(subset="observed")
    error = seen["observed"] - seen["predicted"]
    varies = seen[["observed", "predicted"]].nunique().min() > 1
    return found | {
        "pairs_observed": len(seen),
        "complementary_observed": (seen["observed"] > better[seen.index] + TIE).mean(),
        "mean_error": error.mean(),
        "mae": error.abs().mean(),
        "rmse": math.sqrt((error**2).mean()),
        "correlation": seen["observed"].corr(seen["predicted"]) if varies else math.nan,
    }


def _mean_pair(pairs: pd.DataFrame) -> Pair:
    person, ai, person_auroc, ai_auroc, covariance = pairs[INPUTS].mean()
    possible = float(np.clip(covariance, *covariance_limits(person, ai)))
    return Pair(person, ai, person_auroc, ai_auroc, possible)


def _predictions(
    rows: pd.DataFrame, groups: list[tuple[str, dict[str, Any]]], table: Table
) -> Exhibit:
    labels = {"person_accuracy": "person", "ai_accuracy": "AI"} | {
        key: PREDICTIONS[key] for key in ("predicted", "predicted_optimal")
    }
    labels |= {"observed": "observed"} if "observed" in rows else {}
    listed: list[tuple[str, Mapping[Any, Any]]] = [*groups]
    if len(rows) <= MOST_ROWS_LISTED:
        listed += [(table.place(row["row"]), row) for row in rows.to_dict("records")]
    cells = [[short(name), *(number(found[key]) for key in labels)] for name, found in listed]
    return Exhibit(
        "predictions",
        "Predicted accuracy",
        f"Means over pairs; the CSV file has every pair. {ABOUT_PREDICTIONS}",
        rows,
        table=pd.DataFrame(cells, columns=["", *labels.values()]),
    )


def _against_observed(rows: pd.DataFrame, groups: list[tuple[str, dict[str, Any]]]) -> Exhibit:
    seen = rows.dropna(subset="observed").filter(["row", "condition", "predicted", "observed"])

    def draw(figure: Figure) -> None:
        (axes,) = figures.panels(figure, [""], height=3.8)
        crowded = len(seen) > 200
        axes.scatter(
            seen["predicted"],
            seen["observed"],
            s=7 if crowded else 20,
            alpha=0.35 if crowded else 1,
            color=figures.BLUE,
            linewidths=0,
            rasterized=len(seen) > 5_000,
            label="A person and an AI",
        )
        ends = [seen[["predicted", "observed"]].to_numpy().min() - 0.02, 1.005]
        axes.plot(ends, ends, label="Observed equals predicted", **figures.GUIDE)
        axes.set(xlim=ends, ylim=ends, aspect="equal")
        axes.set(xlabel="Predicted accuracy", ylabel="Observed accuracy")
        figures.legend(figure)

    cells = [
        {
            "": short(name),
            "pairs": f"{found['pairs_observed']:,}",
            "error": number(found["mean_error"], "+z.3f"),
            "MAE": number(found["mae"]),
            "r": number(found["correlation"]),
            "beat both": number(found["complementary_observed"], ".0%"),
            "predicted": number(found["complementary_predicted"], ".0%"),
        }
        for name, found in groups
    ]
    return Exhibit(
        "predicted-and-observed",
        "Predicted against observed",
        "Each pair's observed accuracy against the published closed form. The error is observed "
        "minus predicted, MAE its mean absolute value, and r Pearson's correlation. The last two "
        "columns are the shares of pairs that beat both agents, and that were predicted to.",
        seen,
        draw,
        pd.DataFrame(cells),
    )


def _notes(pairs: pd.DataFrame, *, has_conditions: bool) -> Iterator[str]:
    if reversed_ := int((pairs[["person_auroc", "ai_auroc"]] < 0.5).any(axis="columns").sum()):
        yield f"{MIRRORED} That applies to {counted(reversed_, 'pair')}."
    if has_conditions and (outside := int((pairs["condition"] == "").sum())):
        yield f"Pairs in no condition ({outside:,}) count only towards the overall values."
