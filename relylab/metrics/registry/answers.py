"""Entries for how good the answers were, and how often one came too late."""

from collections.abc import Iterator
from dataclasses import replace

from relylab.metrics import estimates, reliance
from relylab.metrics.registry.metric import AMOUNT, ANY_ANSWERS, GAP, SHARE, Metric, Section
from relylab.metrics.tally import Measure


def accuracy() -> Iterator[Metric]:
    for answer, label, definition in [
        ("initial", "before advice", "initial answers"),
        ("advice", "of the advice", "the advice, shown or not,"),
        ("final", "of final answers", "final answers, with or without advice,"),
        ("aided", "with an adviser", "final answers, where there was an adviser, heard or not,"),
        (
            "withheld",
            "on control trials",
            "answers, on trials picked beforehand to have no advice,",
        ),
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
        "accuracy with an adviser minus accuracy on control trials.",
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


def errors() -> Iterator[Metric]:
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
                AMOUNT,
                answers=("estimates",),
            )


def bound() -> Iterator[Metric]:
    kinds: list[tuple[str, str, str, Measure[...], tuple[float, float], str]] = [
        ("accuracy", "Accuracy", "Share right", reliance.accuracy, SHARE, "labels"),
        ("mae", "MAE", "Mean absolute error", estimates.mae, AMOUNT, "estimates"),
    ]
    whose = {
        "own": "own answers",
        "advice": "the AI's answers",
        "final": "the answers that counted",
    }
    chose = {
        "": "",
        "_chose_self": ", if they chose themselves",
        "_chose_ai": ", if they chose the AI",
    }
    for kind, name, definition, measure, bounds, answers in kinds:
        for choice, who in chose.items():
            # Given the choice, what counted is just one of the other two.
            for answer in ("own", "advice") if choice else whose:
                yield Metric(
                    f"bound_{answer}_{kind}{choice}",
                    Section.BOUND,
                    f"{name} of {whose[answer]}{who}",
                    f"{definition} of {whose[answer]}, on trials bound by a choice of self or AI."
                    + " People chose their group, so differences may not be causal." * bool(choice),
                    measure,
                    (f"bound_{answer}{choice}", "truth"),
                    bounds,
                    (answers,),
                )


def deadlines() -> Iterator[Metric]:
    yield Metric(
        "timeout_rate",
        Section.DEADLINES,
        "Ran out of time",
        "Share of trials with `timed_out` true, among those where it is true or false.",
        reliance.rate,
        ("timed_out",),
        answers=ANY_ANSWERS,
    )
