"""Metrics as pure functions, and the registry of those that an analysis reports.

Each function takes one value per trial in every argument, as lists, arrays or Series, matched by
position. Labels are compared exactly. A trial that lacks a value the metric needs (None or NaN)
is left out, and a metric with no trial left is NaN, never 0.
"""

from relylab.metrics.calibration import brier_decomposition, ece_floor, roc_points
from relylab.metrics.confidence import (
    auroc,
    brier,
    calibration_gap,
    discrimination_gap,
    ece,
    reliability_bins,
)
from relylab.metrics.estimates import mae, rmse, weight_of_advice
from relylab.metrics.games import (
    gain_over_solo,
    observer_rescue_rate,
    rescue_gain_after_help,
    rescue_latency,
    rescue_rate_helped,
    rescue_rate_unhelped,
)
from relylab.metrics.judgement import d_prime, false_alarm_rate, hit_rate, judgement_accuracy
from relylab.metrics.puzzles import (
    participant_mean,
    participant_total,
    reward_rate,
    reward_rate_gain,
    solo_share,
    usage_fraction,
)
from relylab.metrics.registry import METRICS, Metric
from relylab.metrics.reliance import (
    accuracy,
    agreement,
    gain,
    gain_over_unaided,
    over_reliance,
    over_reliance_added,
    rair,
    rate,
    rsr,
    switch,
    under_reliance,
)
from relylab.metrics.timing import errors_reached, needless_offers

__all__ = [
    "METRICS",
    "Metric",
    "accuracy",
    "agreement",
    "auroc",
    "brier",
    "brier_decomposition",
    "calibration_gap",
    "d_prime",
    "discrimination_gap",
    "ece",
    "ece_floor",
    "errors_reached",
    "false_alarm_rate",
    "gain",
    "gain_over_solo",
    "gain_over_unaided",
    "hit_rate",
    "judgement_accuracy",
    "mae",
    "needless_offers",
    "observer_rescue_rate",
    "over_reliance",
    "over_reliance_added",
    "participant_mean",
    "participant_total",
    "rair",
    "rate",
    "reliability_bins",
    "rescue_gain_after_help",
    "rescue_latency",
    "rescue_rate_helped",
    "rescue_rate_unhelped",
    "reward_rate",
    "reward_rate_gain",
    "rmse",
    "roc_points",
    "rsr",
    "solo_share",
    "switch",
    "under_reliance",
    "usage_fraction",
    "weight_of_advice",
]
