"""Every metric that an analysis reports, in the order in which it is shown."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from relylab.metrics import confidence, estimates, reliance
from relylab.metrics.tally import Difference, Floats, Measure, Tally

SHARE = (0.0, 1.0)
GAP = (-1.0, 1.0)
ERROR = (0.0, math.inf)


class Section(StrEnum):
    ACCURACY = "Accuracy"
    ERROR = "Error"
    RELIANCE = "Reliance, where advice was seen"
    ASSIGNED = "Reliance as assigned, seen or not"
    CONFIDENCE = "Confidence"


@dataclass(frozen=True)
class Metric:
    """A measure, applied to named columns and described in plain words.

    `needs` names the measure's arguments, in order: roles of the trial table, or columns that
    `relylab.analysis.columns` derives from them. A metric is reported when they all exist.
    """

    key: str
    section: Section
    label: str
    definition: str
    measure: Measure[...]
    needs: tuple[str, ...]
    bounds: tuple[float, float] = SHARE
    answers: tuple[str, ...] = ("labels",)  # the kinds of answer that it makes sense for
    baseline: str | None = None  # the key of the same measure of unaided answers
    fallback: "Metric | None" = None  # stands in where no trial has what this one needs

    def fits(self, columns: Mapping[str, Floats]) -> bool:
        return all(name in columns for name in self.needs)

    def tally(self, columns: Mapping[str, Floats]) -> Tally | Difference:
        return self.measure.tally(*(columns[name] for name in self.needs))


def _accuracy() -> Iterator[Metric]:
    for answer, label, definition in [
        ("initial", "before advice", "initial answers"),
        ("advice", "of the advice", "the advice, shown or not,"),
        ("final", "of final answers", "final answers, with or without advice,"),
        ("aided", "with advice on offer", "final answers, where advice was shown or on offer,"),
        ("withheld", "with advice withheld", "answers, where advice was withheld by design,"),
    ]:
        yield Metric(
            f"accuracy_{answer}",
            Section.ACCURACY,
            f"Accuracy {label}",
            f"Share of {definition} equal to the truth.",
            reliance.accuracy,
            (answer, "truth"),
        )
    over_person = Metric(
        "gain_over_person",
        Section.ACCURACY,
        "Gain over the person alone",
        "Final minus initial accuracy, on trials with both answers. Where no trial has both, "
        "accuracy with advice on offer minus accuracy with advice withheld.",
        reliance.gain,
        ("final", "initial", "truth"),
        GAP,
    )
    over_unaided = replace(
        over_person, measure=reliance.gain_over_unaided, needs=("aided", "withheld", "truth")
    )
    yield replace(over_person, fallback=over_unaided)
    yield Metric(
        "gain_over_advice",
        Section.ACCURACY,
        "Gain over the advice alone",
        "Final accuracy minus the advice's, on trials with both answers.",
        reliance.gain,
        ("final", "advice", "truth"),
        GAP,
    )


def _errors() -> Iterator[Metric]:
    for name, measure, definition in [
        ("MAE", estimates.mae, "Mean absolute difference"),
        ("RMSE", estimates.rmse, "Root mean squared difference"),
    ]:
        for answer, whose in [
            ("initial", "initial estimates"),
            ("advice", "the advice"),
            ("final", "final estimates"),
        ]:
            yield Metric(
                f"{answer}_{name.lower()}",
                Section.ERROR,
                f"{name} of {whose}",
                f"{definition} between {whose} and the truth.",
                measure,
                (answer, "truth"),
                ERROR,
                answers=("estimates",),
            )


_WHERE_SEEN = [
    Metric(
        "agreement",
        Section.RELIANCE,
        "Agreement with the advice",
        "P(final = advice).",
        reliance.agreement,
        ("final_seen", "advice"),
        baseline="agreement_unaided",
    ),
    Metric(
        "switch",
        Section.RELIANCE,
        "Switched to the advice",
        "P(final = advice, given initial ≠ advice).",
        reliance.switch,
        ("initial", "final_seen", "advice"),
    ),
    Metric(
        "rair",
        Section.RELIANCE,
        "RAIR: corrected by right advice",
        "P(final right, given initial wrong and advice right).",
        reliance.rair,
        ("initial", "final_seen", "advice", "truth"),
    ),
    Metric(
        "rsr",
        Section.RELIANCE,
        "RSR: resisted wrong advice",
        "P(final right, given initial right and advice wrong).",
        reliance.rsr,
        ("initial", "final_seen", "advice", "truth"),
    ),
    Metric(
        "over_reliance",
        Section.RELIANCE,
        "Over-reliance on wrong advice",
        "P(final = advice, given advice wrong).",
        reliance.over_reliance,
        ("final_seen", "advice", "truth"),
        baseline="over_reliance_unaided",
    ),
    Metric(
        "under_reliance",
        Section.RELIANCE,
        "Under-reliance on right advice",
        "P(final ≠ advice, given advice right).",
        reliance.under_reliance,
        ("final_seen", "advice", "truth"),
    ),
    Metric(
        "weight_of_advice",
        Section.RELIANCE,
        "Weight of advice",
        "Mean of (final − initial) / (advice − initial), each clipped to 0..1, leaving out "
        "trials where the advice equals the initial estimate.",
        estimates.weight_of_advice,
        ("initial", "final_seen", "advice"),
        answers=("estimates",),
    ),
]


def _with_answer(metric: Metric, column: str) -> tuple[str, ...]:
    return tuple(column if name == "final_seen" else name for name in metric.needs)


def _reliance() -> Iterator[Metric]:
    for metric in _WHERE_SEEN:
        yield replace(metric, definition=f"{metric.definition} Counts advice that was shown.")
        if metric.baseline:
            yield replace(
                metric,
                key=metric.baseline,
                label=f"{metric.label.split()[0]}: unaided baseline",
                definition=f"{metric.definition.replace('final', 'unaided answer')} That is the "
                "initial answer, or the final one where advice was withheld by design.",
                needs=_with_answer(metric, "unaided"),
                baseline=None,
            )


def _as_assigned() -> Iterator[Metric]:
    for key, column, label in [
        ("request_rate", "requested", "Asked for the advice"),
        ("delegation_rate", "delegated", "Handed the decision over"),
    ]:
        definition = f"Share of trials with `{column}` true, among those that gave the choice."
        yield Metric(
            key,
            Section.ASSIGNED,
            label,
            definition,
            reliance.rate,
            (column,),
            answers=("labels", "estimates"),
        )
    for metric in _WHERE_SEEN:
        yield replace(
            metric,
            key=f"{metric.key}_as_assigned",
            section=Section.ASSIGNED,
            definition=f"{metric.definition} Counts advice that was on offer, seen or not.",
            needs=_with_answer(metric, "final_assigned"),
            baseline=None,
        )


def _confidence() -> Iterator[Metric]:
    for name, measure, scale, definition in [
        (
            "ECE",
            confidence.ece,
            "probability",
            "Mean distance between confidence and accuracy over ten equal bins, weighted by "
            "count; a value on an edge is in the bin below",
        ),
        ("Brier score", confidence.brier, "probability", "Mean of (confidence − correctness)²"),
        (
            "AUROC",
            confidence.auroc,
            "rank",
            "P(a right answer has higher confidence than a wrong one); ties count a half",
        ),
    ]:
        for source, answer, whose in [
            ("initial", "initial", "initial confidence"),
            ("advice", "advice", "the adviser's confidence"),
            ("final", "final", "final confidence"),
            ("judged", "advice", "belief in the advice"),
        ]:
            yield Metric(
                f"{source}_{name.split()[0].lower()}",
                Section.CONFIDENCE,
                f"{name} of {whose}",
                f"{definition}. Scored against whether `{answer}` is right.",
                measure,
                (f"{source}_{scale}", f"{answer}_right"),
            )
    yield Metric(
        "calibration_gap",
        Section.CONFIDENCE,
        "Calibration gap",
        "ECE of people's belief in the advice minus the adviser's, on trials with both.",
        confidence.calibration_gap,
        ("judged_probability", "advice_probability", "advice_right"),
        GAP,
    )
    yield Metric(
        "discrimination_gap",
        Section.CONFIDENCE,
        "Discrimination gap",
        "The adviser's AUROC minus that of people's belief in the advice, on trials with both.",
        confidence.discrimination_gap,
        ("judged_rank", "advice_rank", "advice_right"),
        GAP,
    )


METRICS = {
    metric.key: metric
    for section in (_accuracy, _errors, _reliance, _as_assigned, _confidence)
    for metric in section()
}
