"""Entries for reliance on the advice."""

from collections.abc import Iterator
from dataclasses import replace

from relylab.metrics import estimates, reliance
from relylab.metrics.registry.metric import ANY_ANSWERS, GAP, Metric, Section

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


def where_seen() -> Iterator[Metric]:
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
    yield Metric(
        "agreement_added",
        Section.RELIANCE,
        "Agreement added by the advice",
        "P(final = advice) − P(initial = advice). Counts advice that was shown.",
        reliance.gain,
        ("final_seen", "initial", "advice"),
        GAP,
    )
    yield Metric(
        "over_reliance_added",
        Section.RELIANCE,
        "Over-reliance added by the advice",
        "P(final = advice) − P(initial = advice), given advice wrong and shown.",
        reliance.over_reliance_added,
        ("initial", "final_seen", "advice", "truth"),
        GAP,
    )


def as_assigned() -> Iterator[Metric]:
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
            answers=ANY_ANSWERS,
        )
    for metric in _WHERE_SEEN:
        yield replace(
            metric,
            key=f"{metric.key}_as_assigned",
            section=Section.ASSIGNED,
            definition=f"{metric.definition} Counts trials with an adviser, heard or not.",
            needs=_with_answer(metric, "final_assigned"),
            baseline=None,
        )
