"""Everything that is measured of one method's confidence."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from relylab.analysis import Results, analyze
from relylab.analysis.results import Estimate
from relylab.metacognition import control, recalibration, replies, timing, topics
from relylab.metacognition.clustering import Clustering, clustering
from relylab.metacognition.coverage import aurc, risk_coverage
from relylab.metacognition.efficiency import Efficiency, efficiency
from relylab.metacognition.evidence import METHOD_NAMES, Evidence, Method
from relylab.metacognition.exact import UNKNOWN
from relylab.metacognition.items import floats, rated, trials_of
from relylab.metacognition.monitoring import Change, honest, measure
from relylab.metrics import METRICS, brier_decomposition, ece_floor, reliability_bins
from relylab.metrics.calibration import BrierParts, Floor
from relylab.metrics.tally import Floats

ANALYSED = {"ece": "advice_ece", "brier": "advice_brier", "auroc": "advice_auroc"}


@dataclass(frozen=True, eq=False)
class Profile:
    method: Method
    confidence: Floats
    right: Floats
    """Both are of the answers that have a confidence, as is every measure but `analysis`."""
    analysis: Results
    counts: replies.Counts
    measures: dict[str, Estimate]
    ece_by_chance: Floor
    brier_parts: BrierParts
    clustering: Clustering | None
    meta_d: Efficiency
    topics: dict[str, topics.Topic]
    within_topic_auroc: Estimate
    held_out: "pd.Series[float]"
    recalibration: recalibration.Recalibration
    before_and_after: dict[str, Change] | None
    rule: control.Rule | None

    @property
    def name(self) -> str:
        return METHOD_NAMES[self.method]

    @property
    def lowest_aurc(self) -> float:
        """If every right answer were surer than every wrong one."""
        return aurc(self.right, self.right)

    @property
    def miscalibrated(self) -> bool:
        """Whether its ECE is beyond what chance gives a calibrated judge."""
        return round(self.measures["ece"].value - self.ece_by_chance.high, 9) > 0

    def to_dict(self) -> dict[str, Any]:
        """Its own part of the JSON, which may still hold dataclasses and NaN."""
        return self.analysis.to_dict() | {
            "measures": self.measures | {"within_topic_auroc": self.within_topic_auroc},
            "ece_by_chance": self.ece_by_chance._asdict(),
            "lowest_aurc": self.lowest_aurc,
            "brier_parts": self.brier_parts._asdict(),
            "reliability_bins": reliability_bins(self.confidence, self.right).to_dict("records"),
            "risk_coverage": risk_coverage(self.confidence, self.right).to_dict("records"),
            "clustering": self.clustering,
            "meta_d": self.meta_d,
            "topics": self.topics,
            "recalibration": self.recalibration,
        }


def profile_of(evidence: Evidence, items: pd.DataFrame, method: Method, padding: bool) -> Profile:
    confidence, right = floats(rated(items, method), method, "right")
    analysis = _analysis(items, method, f"{evidence.model} on {evidence.bank}")
    # What the JSON has twice must have the same interval both times.
    analysed = {key: honest(analysis.overall.metrics[name]) for key, name in ANALYSED.items()}
    held_out, probes = recalibration.held_out(items, method), evidence.probes
    return Profile(
        method=method,
        confidence=confidence,
        right=right,
        analysis=analysis,
        counts=replies.counts(evidence, method),
        measures=measure(confidence, right, analysed),
        ece_by_chance=ece_floor(confidence),
        brier_parts=brier_decomposition(confidence, right),
        clustering=clustering(confidence),
        meta_d=efficiency(items, method, padding=padding),
        topics=topics.by_topic(items, method, padding=padding),
        within_topic_auroc=topics.within_topic_auroc(items, method),
        held_out=held_out,
        recalibration=recalibration.recalibration(items, method, held_out),
        before_and_after=timing.before_and_after(items, method) if "before" in probes else None,
        rule=control.rule(items, method, evidence.penalty) if "abstention" in probes else None,
    )


def _analysis(items: pd.DataFrame, method: Method, name: str) -> Results:
    """`analyze` omits a metric whose column is empty. Here it is null, for scripts to rely on."""
    if items["right"].notna().any():
        results = analyze(trials_of(items, method, name))
    else:
        results = Results.without_trials(name, None, "No item has an answer.")
    metrics = (
        dict.fromkeys(["accuracy_advice", *ANALYSED.values()], UNKNOWN) | results.overall.metrics
    )
    return replace(
        results,
        overall=replace(results.overall, metrics=metrics),
        measures={key: METRICS[key] for key in metrics},
    )
