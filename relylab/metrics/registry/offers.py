"""Entries for when advice came, and for turning it away."""

from collections.abc import Iterator

from relylab.metrics import reliance, timing
from relylab.metrics.registry.metric import ANY_ANSWERS, Metric, Section


def rates() -> Iterator[Metric]:
    yield _share(
        "offer_rate",
        "offered",
        "Offered advice",
        "Share of trials on which the policy chose to offer advice, even with the AI off.",
    )
    yield Metric(
        "needless_offer_rate",
        Section.TIMING,
        "Needless offers",
        "P(initial right, given advice shown).",
        timing.needless_offers,
        ("timed_shown", "initial", "truth"),
    )
    yield Metric(
        "errors_reached",
        Section.TIMING,
        "Errors that advice reached",
        "P(advice shown, given initial wrong).",
        timing.errors_reached,
        ("timed_shown", "initial", "truth"),
    )
    yield _share(
        "dismissal_rate",
        "dismissed",
        "Dismissed the advice",
        "Share of the advice shown that was put away, by its button or the switch.",
    )
    yield _share(
        "ai_off_rate",
        "ai_off",
        "Had the AI off",
        "Share of trials with the AI switched off, among those that had a switch.",
    )


def _share(key: str, column: str, label: str, definition: str) -> Metric:
    section, measure = Section.TIMING, reliance.rate
    return Metric(key, section, label, definition, measure, (column,), answers=ANY_ANSWERS)
