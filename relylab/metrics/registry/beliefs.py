"""Entries for what people and advisers believe about being right."""

from collections.abc import Iterator

from relylab.metrics import confidence, judgement
from relylab.metrics.registry.metric import GAP, SHARE, UNBOUNDED, Metric, Section


def verdicts() -> Iterator[Metric]:
    for key, label, definition, measure, bounds in [
        (
            "judgement_accuracy",
            "Judged the advice correctly",
            "Share of verdicts that match whether the advice is right.",
            judgement.judgement_accuracy,
            SHARE,
        ),
        (
            "hit_rate",
            "Hit rate",
            "P(judged right, given advice right).",
            judgement.hit_rate,
            SHARE,
        ),
        (
            "false_alarm_rate",
            "False-alarm rate",
            "P(judged right, given advice wrong).",
            judgement.false_alarm_rate,
            SHARE,
        ),
        (
            "d_prime",
            "Sensitivity, d-prime",
            "Φ⁻¹(hit rate) − Φ⁻¹(false-alarm rate) of the pooled trials, with each rate taken "
            "as (k + 0.5) / (n + 1).",
            judgement.d_prime,
            UNBOUNDED,
        ),
    ]:
        needs = ("judged_right", "advice_right")
        yield Metric(key, Section.JUDGEMENT, label, definition, measure, needs, bounds)


def confidences() -> Iterator[Metric]:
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
