"""Entries for puzzles, phase by phase."""

from collections.abc import Iterator
from dataclasses import replace

from relylab.metrics import puzzles
from relylab.metrics.registry.metric import AMOUNT, ANY_ANSWERS, UNBOUNDED, Metric, Section

_PHASES = {"before": Section.BEFORE, "during": Section.DURING, "after": Section.AFTER}

_WITHOUT_PHASE = [
    Metric(
        "puzzle_accuracy",
        Section.PUZZLES,
        "Objects in the right place",
        "Objects in the right position, averaged per participant, then over participants.",
        puzzles.participant_mean,
        ("objects_right", "participant"),
        (0, puzzles.OBJECTS),
    ),
    Metric(
        "share_solved",
        Section.PUZZLES,
        "Share solved",
        "Each participant's share of puzzles solved, averaged over participants.",
        puzzles.participant_mean,
        ("solved", "participant"),
    ),
    Metric(
        "puzzle_seconds",
        Section.PUZZLES,
        "Seconds per puzzle",
        "Seconds per puzzle, averaged per participant, then over participants.",
        puzzles.participant_mean,
        ("seconds", "participant"),
        AMOUNT,
    ),
    Metric(
        "reward_rate",
        Section.PUZZLES,
        "Reward rate, objects a minute",
        "Each participant's mean objects right divided by their mean minutes per puzzle (a "
        "ratio of means), averaged over participants.",
        puzzles.reward_rate,
        ("objects_right", "seconds", "participant"),
        AMOUNT,
    ),
    Metric(
        "requests_per_participant",
        Section.PUZZLES,
        "Requests per participant",
        "Each participant's total requests, averaged over participants who had help on offer.",
        puzzles.participant_total,
        ("requests", "participant"),
        AMOUNT,
    ),
    Metric(
        "usage_fraction",
        Section.PUZZLES,
        "Usage fraction",
        "Each participant's share of puzzles with a request, averaged over participants who "
        "had help on offer.",
        puzzles.usage_fraction,
        ("requests", "participant"),
    ),
    Metric(
        "solo_share",
        Section.PUZZLES,
        "Solo share",
        "The share of a puzzle's time before the first request, averaged per participant, then "
        "over participants. It is 1 with no request, also where no help was on offer.",
        puzzles.solo_share,
        ("solo_seconds", "seconds", "participant"),
    ),
]


def by_phase() -> Iterator[Metric]:
    measures = [replace(metric, answers=ANY_ANSWERS) for metric in _WITHOUT_PHASE]
    yield from measures
    for phase, section in _PHASES.items():
        for metric in measures:
            *columns, participant = metric.needs
            yield replace(
                metric,
                key=f"{metric.key}_{phase}",
                section=section,
                definition=f"{metric.definition} Counts the phase '{phase}'.",
                needs=(*(f"{column}_{phase}" for column in columns), participant),
            )


def learning() -> Iterator[Metric]:
    yield Metric(
        "reward_rate_gain",
        Section.LEARNING,
        "Gain in reward rate",
        "Each participant's reward rate after minus their reward rate before, averaged over "
        "participants who have both.",
        puzzles.reward_rate_gain,
        ("objects_right_tested", "seconds_tested", "is_after", "participant"),
        UNBOUNDED,
        answers=ANY_ANSWERS,
    )
