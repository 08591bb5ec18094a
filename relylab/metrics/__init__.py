"""Metrics as pure functions, and the registry of those that an analysis reports.

Each function takes one value per trial in every argument, as lists, arrays or Series, matched by
position. Labels are compared exactly. A trial that lacks a value the metric needs (None or NaN)
is left out, and a metric with no trial left is NaN, never 0.
"""

from relylab.metrics.confidence import (
    auroc,
    brier,
    calibration_gap,
    discrimination_gap,
    ece,
    reliability_bins,
)
from relylab.metrics.estimates import mae, rmse, weight_of_advice
from relylab.metrics.registry import METRICS, Metric
from relylab.metrics.reliance import (
    accuracy,
    agreement,
    gain,
    gain_over_unaided,
    over_reliance,
    rair,
    rate,
    rsr,
    switch,
    under_reliance,
)

__all__ = [
    "METRICS",
    "Metric",
    "accuracy",
    "agreement",
    "auroc",
    "brier",
    "calibration_gap",
    "discrimination_gap",
    "ece",
    "gain",
    "gain_over_unaided",
    "mae",
    "over_reliance",
    "rair",
    "rate",
    "reliability_bins",
    "rmse",
    "rsr",
    "switch",
    "under_reliance",
    "weight_of_advice",
]
