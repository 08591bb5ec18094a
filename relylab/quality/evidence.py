"""Boil one run's responses and trials down to the few numbers that flags are judged on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

Json = Mapping[str, Any]

# A trial's time is the sum of those that it has.
TIMES = ("rt_ms", "initial_rt_ms", "choice_rt_ms", "request_rt_ms", "judged_rt_ms", "final_rt_ms")
CONFIDENCES = ("initial_confidence_raw", "final_confidence_raw")
QUESTIONS = ("advice", "puzzles", "survey", "comprehension")
QUICKER_THAN_SPEECH_MS = 1000
LONGEST_MS = 86_400_000  # a browser can claim anything, and sums must stay finite


class Response(NamedTuple):
    step: str
    screen: Json
    action: Json
    client: Json
    """What the browser measured since the response before."""


@dataclass(frozen=True)
class Evidence:
    """None is unknown, and raises no flag. It is stored, so every field needs a default."""

    failed_checks: int = 0
    failed_comprehension: int = 0
    seconds: float | None = None
    """From start to finish, if it was completed."""
    speed_limit: float | None = None
    """What `seconds` is held against. It moves as others finish."""
    timed_trials: int = 0
    median_seconds: float | None = None
    same_option: int = 0
    """How many trials there were, if all had the same answer. Likewise the next two."""
    same_confidence: int = 0
    same_rating: int = 0
    focus_losses: int = 0
    hidden_seconds: float = 0
    copies: int | None = None
    pastes: int | None = None
    webdriver: bool = False
    scripted: int = 0
    """Responses that a script clicked, sooner than anyone could speak a command."""
    unmeasured: int = 0


def gather(responses: Iterable[Response], trials: Sequence[Json], **known: Any) -> Evidence:
    """`trials` are rows of the trial table. `known` are fields that neither of the two gives."""
    blocks = {row.get("block") for row in trials}
    clients, asked, same_rating = [], [], 0
    for step, screen, action, client in responses:
        clients.append(client)
        # Keeping a copy of the consent form, or looking away in a break, is no fault.
        if (screen["type"] in QUESTIONS or step in blocks) and screen.get("stage") != "break":
            asked.append(client)
        if screen["type"] == "survey":
            same_rating = max(same_rating, _all_alike(list(_ratings(screen, action))))

    sound = [row for row in trials if not row.get("fault")]
    counted = [row for row in sound if not (row.get("practice") or row.get("attention"))]
    times = [time for row in counted if (time := _seconds(row)) is not None]
    return Evidence(
        failed_checks=sum(_is_wrong(row) for row in sound if row.get("attention")),
        timed_trials=len(times),
        median_seconds=median(times) if times else None,
        same_option=_same_option(counted),
        same_confidence=_same_confidence(counted),
        same_rating=same_rating,
        focus_losses=_total(asked, "focus_losses") or 0,
        hidden_seconds=sum(min(each.get("hidden_ms", 0), LONGEST_MS) for each in asked) / 1000,
        copies=_total(asked, "copies"),
        pastes=_total(asked, "pastes"),
        webdriver=any(each.get("webdriver") for each in clients),
        scripted=sum(map(_is_scripted, clients)),
        unmeasured=sum(each.get("rt_ms") is None for each in asked),
        **known,
    )


def _is_wrong(row: Json) -> bool:
    return row.get("solved") is False or row.get("truth") not in (None, row.get("final"))


def _seconds(row: Json) -> float | None:
    """A reload restarts the clock, so such a trial has no time."""
    parts = [min(row[name], LONGEST_MS) / 1000 for name in TIMES if row.get(name) is not None]
    parts += [row["seconds"]] if isinstance(row.get("seconds"), int | float) else []
    return sum(parts) if parts and not row.get("reloaded") else None


def _same_option(trials: Sequence[Json]) -> int:
    """The same option, or the same place among shuffled ones, while the right one varied."""
    chosen = [
        row
        for row in trials
        if row.get("answer_type") == "choice" and row.get("final") and not row.get("delegated")
    ]
    judged = [row for row in trials if row.get("judged_right") is not None]
    given_and_right: list[list[tuple[Any, Any]]] = [
        [(row["final"], row.get("truth")) for row in chosen],
        [(_place(row, "final"), _place(row, "truth")) for row in chosen],
        [(row["judged_right"], row.get("advice") == row.get("truth")) for row in judged],
    ]
    return max(
        _all_alike([given for given, _ in pairs]) if len({right for _, right in pairs}) > 1 else 0
        for pairs in given_and_right
    )


def _place(row: Json, name: str) -> object:
    key, order = row.get(name), (row.get("option_order") or "").split()
    return order.index(key) if key in order else key


def _same_confidence(trials: Sequence[Json]) -> int:
    longest = 0
    for names in (CONFIDENCES, ("judged_probability",)):
        rated = [given for row in trials if (given := {row.get(name) for name in names} - {None})]
        if len(set().union(*rated)) == 1:
            longest = max(longest, len(rated))
    return longest


def _ratings(screen: Json, action: Json) -> Iterator[int]:
    for question in screen["questions"]:
        if question["type"] == "likert":
            yield from (action.get("answers", {}).get(question["name"]) or {}).values()


def _all_alike(values: Sequence[object]) -> int:
    return len(values) if len(set(values)) == 1 else 0


def _total(clients: Sequence[Json], name: str) -> int | None:
    counts = [each[name] for each in clients if each.get(name) is not None]
    return sum(counts) if counts else None


def _is_scripted(client: Json) -> bool:
    """Voice control in a browser's extension clicks by script too, but only once it has heard."""
    taken = client.get("rt_ms")
    return bool(client.get("scripted_events") and (taken or 0) < QUICKER_THAN_SPEECH_MS)
